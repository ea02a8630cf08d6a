(defun write-bytes (name bytes)
  (with-open-file (out (scratch-path name) :direction :output :element-type '(unsigned-byte 8) :if-exists :supersede)
    (write-sequence bytes out)))

(deftest files-are-written-listed-copied-and-deleted
  (scratch-write "d/e/a*[1].txt" '("x"))
  (scratch-write "d/e/a*[1].txt" "y" :append t)
  (scratch-copy "d/e/a*[1].txt" "d/b.md")
  (scratch-copy "d/b.md" "d/b.md")
  (is (read-lines (scratch-path "d/b.md")) '("x" "y"))
  (is (scratch-glob "*.{txt,md}") '("d/b.md" "d/e/a*[1].txt"))
  (is (list (scratch-glob "d/*") (scratch-glob "d/**/[!b]*")) '(("d/b.md") ("d/e/a*[1].txt")))
  (signals scratch-error (scratch-delete "d") ":RECURSIVE")
  (is (list (scratch-delete "d/b.md") (scratch-delete "d/b.md") (scratch-delete "d" :recursive t)) '(t nil t))
  (is (scratch-glob "d/**") '())
  (signals scratch-error (scratch-read "d/b.md") "no scratch file"))

(deftest names-that-could-lead-out-are-refused
  (scratch-write "real/f" "x")
  (sb-posix:symlink "real" (scratch-path "link"))
  (sb-posix:symlink "f" (scratch-path "real/g"))
  (dolist (name '("/etc/passwd" "../x" "real/../real/f" "" "link/f" "real/g"))
    (dolist (function (list #'scratch-read #'scratch-head #'scratch-tail #'scratch-count #'scratch-delete
                            (lambda (name) (scratch-grep "x" name)) (lambda (name) (scratch-write name "y"))
                            (lambda (name) (scratch-copy name "c")) (lambda (name) (scratch-copy "real/f" name))))
      (signals scratch-error (funcall function name))))
  (signals scratch-error (scratch-glob "../*"))
  (is (list (scratch-glob "{f,g}") (scratch-read "real/f")) '(("real/f") "x")))

(deftest streaming-agrees-with-reading-it-whole
  (let ((random (sb-ext:seed-random-state 3)))
    (loop repeat 40
          do (let* ((lines (loop repeat (random 6 random)
                                 collect (make-string (elt '(0 1 32767 32768 70000) (random 5 random))
                                                      :initial-element #\é)))
                    (text (join lines (elt (list #\Newline (format nil "~c~%" #\Return)) (random 2 random))))
                    (whole (split-lines text))
                    (count (random 4 random)))
               (scratch-write "s" text)
               (is (scratch-count "s") (length whole))
               (is (equal (scratch-head "s" count) (subseq whole 0 (min count (length whole)))))
               (is (equal (scratch-tail "s" count) (last whole count)))))))

(deftest grep-numbers-lines-across-batches
  (scratch-write "n" (loop for n from 1 to 30000 collect (format nil "N~d" n)))
  (is (scratch-grep "^n.0000$" "n" :ignore-case t :limit 2) '(("n" 10000 "N10000") ("n" 20000 "N20000")))
  (is (mapcar #'match-line (scratch-grep "30000" "n")) '(30000)))

(deftest an-endless-line-is-refused-by-name
  (write-bytes "long" (make-array (* 9 1024 1024) :element-type '(unsigned-byte 8) :initial-element 97))
  (signals scratch-error (scratch-head "long") "8 MiB")
  (is (multiple-value-list (scratch-count "long")) (list 1 (* 9 1024 1024))))

(deftest other-encodings-read-like-utf-8
  (dolist (bytes '(#(#xEF #xBB #xBF #xC3 #xA9) #(#xE9) #(#xFE #xFF 0 #xE9) #(#xFF #xFE #xE9 0)))
    (write-bytes "e" bytes)
    (is (scratch-read "e") "é"))
  (signals scratch-error (scratch-head "e") "UTF-16"))
