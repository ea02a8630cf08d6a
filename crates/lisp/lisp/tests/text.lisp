(deftest lines-lose-their-endings
  (is (split-lines (format nil "a~c~%~%b" #\Return)) '("a" "" "b"))
  (is (split-lines (join-lines #("a" 1.5d0))) '("a" "1.5"))
  (is (split-lines "") '()))

(deftest strings-are-split-and-joined
  (is (split-string "  a  b ") '("a" "b"))
  (is (split-string "a::b::" "::") '("a" "b" ""))
  (is (list (join '(1 "b") ", ") (join #\- #(1 2)) (join '())) '("1, b" "1-2" ""))
  (is (replace-all "a.b.c" "." "\\1") "a\\1b\\1c")
  (signals error (replace-all "a" "" "b") "empty")
  (is (trim (format nil " a b~%")) "a b")
  (is (list (starts-with-p "a" "ab") (ends-with-p "a" "ab") (ends-with-p "b" "ab")) '(t nil t)))

(deftest a-number-is-never-guessed
  (is (mapcar #'parse-number '(" 007 " "+1.5" "-.5" "1E3" "−2")) '(7 1.5d0 -0.5d0 1000d0 -2))
  (is (parse-number "1.234,5" :decimal #\, :thousands ".") 1234.5d0)
  (dolist (text '("1,234" "" "--1" "1/2" "true" "#.(quit)"))
    (signals error (parse-number text) "is not a number"))
  (is (mapcar (lambda (text) (parse-number text :thousands #\,)) '("12" "-1,234,567" "12,34,567.5")) '(12 -1234567 1234567.5d0))
  (dolist (text '("1,5" "1,2345" "1.234,567"))
    (signals error (parse-number text :thousands #\,) "is not a number"))
  (signals error (parse-number "1.5" :decimal #\, :thousands #\.) "is not a number")
  (signals error (parse-number "1.234" :decimal #\,) ":THOUSANDS"))

(deftest items-are-grouped-and-counted
  (is (tally #("a" "b" "b")) '(("b" 2) ("a" 1)))
  (is (group-by #'oddp '(1 2 3)) '((t 1 3) (nil 2)))
  (is (tally (parse-json "[{\"k\":1},{\"k\":1}]") :key :k) '((1 2)))
  (signals error (group-by "K" (list (json-object :k 1))) "Its fields are \"k\""))

(deftest json-lines-keep-false-null-and-empty-apart
  (let ((values (list nil :null #() (json-object :a nil))))
    (is (parse-jsonl (to-jsonl values)) values))
  (is (parse-jsonl (format nil "~c1~c~% ~%~%2" (code-char #xFEFF) #\Return)) '(1 2))
  (signals json-error (parse-jsonl (format nil "1~%~%{\"a\":}")) "line 3, column 6"))

(deftest a-table-prints-what-it-holds
  (let ((table (json-object :a 1)))
    (is (prin1-to-string (list table)) "(#<table \"a\" 1>)")
    (setf (gethash "self" table) table)
    (is (search "\"self\" #<HASH-TABLE" (prin1-to-string table)))))
