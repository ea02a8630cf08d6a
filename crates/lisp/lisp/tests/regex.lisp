;;;; The end-to-end tests run this file again without cl-ppcre, so all of it holds for both engines.

(deftest a-match-is-its-text-and-its-groups
  (is (regex-match "(\\w+)=(\\d+)(!)?" "記憶 é=12;") '("é=12" "é" "12" nil))
  (is (regex-match "x" "abc") nil)
  (is (regex-match "(?i)(?<word>B+?)" "abb") '("b" "b"))
  (is (regex-match-all "(.)(\\d)" "é1記2") '(("é1" "é" "1") ("記2" "記" "2")))
  (is (regex-find-all "(?m)^(\\w)\\w*$" (format nil "ab~%c d~%ef") :group 1) '("a" "e"))
  (signals error (regex-find-all "a" "a" :group 1) "no group 1"))

(deftest a-later-match-sees-what-came-before-it
  (is (regex-find-all "^a" "aaa") '("a"))
  (is (regex-find-all "\\ba" "aa a") '("a" "a"))
  (is (regex-find-all "a*" "éaab") '("" "aa" "" "")))

(deftest replacing-takes-a-template-or-a-function
  (is (multiple-value-list (regex-replace-all "(\\w)(\\d)?" "a1 b" "\\2\\1\\\\$1\\n")) '("1a\\$1\\n b\\$1\\n" 2))
  (is (regex-replace "o" "foo" "<\\&>") "f<o>o")
  (is (regex-replace-all "n(\\d+)" "n1 n20" (lambda (all n) (declare (ignore all)) (1+ (parse-integer n)))) "2 21"))

(deftest splitting-keeps-empty-fields
  (is (regex-split "\\s*,\\s*" ",a , b,,") '("" "a" "b" "" ""))
  (is (regex-split "" "abc") '("a" "b" "c")))

(deftest a-quoted-pattern-matches-itself
  (let ((text (map 'string #'code-char (loop for code from 1 to 300 collect code))))
    (is (regex-match (regex-quote text) text) (list text))))

(deftest lines-are-filtered
  (is (grep-lines "^A" #("ab" "ba" "Ac") :ignore-case t) '("ab" "Ac"))
  (is (grep-lines "a" (format nil "a~%b~%") :invert t) '("b"))
  (is (grep-lines "a" '()) '()))

(deftest a-bad-pattern-is-named
  (signals regex-error (regex-match "f(" "") "\"f(\" is not a usable regular expression"))
