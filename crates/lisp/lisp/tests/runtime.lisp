(deftest every-exported-symbol-is-documented
  (dolist (package (list-all-packages))
    (when (and (uiop:string-prefix-p "KIOKU." (package-name package))
               (not (member (package-name package) '("KIOKU.KERNEL" "KIOKU.BUILD") :test #'string=)))
      (is (documentation package t))
      (do-external-symbols (symbol package)
        (unless (some (lambda (type) (documentation symbol type)) '(function variable type))
          (note-failure "~s has no docstring" symbol))))))

(deftest tools-take-either-spelling
  (is (tools:echo-back :old-text "a") (json-object "old_text" "a"))
  (is (kioku.tools:echo_back :old_text "a") (json-object "old_text" "a"))
  (is (tools:echo-back :page-size 3) (json-object "pageSize" 3)))

(deftest nil-follows-the-declared-type
  (is (tools:echo-back :old-text nil :all nil :paths nil) (json-object "all" nil "paths" #())))

(deftest a-refused-call-is-a-condition-with-its-code
  (handler-case (note-failure "gave ~s" (call-host "missing"))
    (host-error (error)
      (is (list (host-error-code error) (host-error-message error) (host-error-hint error))
          '("UNKNOWN_TOOL" "no such operation." "Try another.")))))

(deftest a-refused-call-offers-restarts
  (is (handler-bind ((host-error (lambda (error) (use-value 7 error)))) (call-host "missing")) 7))

(deftest items-can-be-skipped-or-tried-again
  (is (handler-bind ((error #'skip)) (do-items (n '(1 0 2)) (/ 2 n))) #(2 1))
  (let ((tries 0))
    (is (handler-bind ((error #'retry)) (do-items (n #(5)) (assert (> (incf tries) 2)) (* n tries))) #(15))))

(deftest threads-call-the-host-at-once
  (is (mapcar #'sb-thread:join-thread
              (loop for n below 8
                    collect (let ((n n)) (sb-thread:make-thread (lambda () (json-get (tools:echo-back :n n) :n))))))
      '(0 1 2 3 4 5 6 7)))

(deftest temporary-files-go-to-the-scratch-folder
  (uiop:with-temporary-file (:pathname path)
    (is (uiop:subpathp path (scratch-directory)))))

(deftest loading-a-library-again-does-nothing
  (require :cl-ppcre)
  (require :asdf)
  (asdf:load-system :alexandria)
  (is (uiop:directory-exists-p uiop:*user-cache*) nil))

(deftest relative-names-are-in-the-scratch-folder
  (with-open-file (out "é.txt" :direction :output)
    (write-string "記憶" out))
  (is (uiop:read-file-string (merge-pathnames "é.txt" (scratch-directory))) "記憶"))
