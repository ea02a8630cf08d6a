;;;; A worker's life. The main thread evaluates; a second one listens to the host, so that it is always heard.

(in-package #:kioku.kernel)

(defconstant +query-seconds+ 10)

(defun query-value (query)
  (let ((text (json-get query :text))
        (*host-calls-refused* "The host cannot be called while a value is inspected."))
    (ecase (find-symbol (string-upcase (json-get query :what)) '#:keyword)
      (:describe (describe-name text))
      (:complete (completions text))
      (:inspect (or (value-json (reference text))
                    (error "The value is over the limit of 8 MiB. Evaluate a part of (reference ~s)." text))))))

(defun answer (query)
  "Answer QUERY. It has a thread of its own, so that it need not wait for an evaluation."
  (apply #'send "answer" :id (json-get query :id)
         (handler-case (sb-ext:with-timeout +query-seconds+
                         (list :value (query-value query)))
           (serious-condition (condition)
             (list :error (condition-message condition))))))

(defun dispatch (message)
  (let ((type (json-get message :type))
        (id (json-get message :id)))
    (cond ((string= type "reply") (deliver-reply message))
          ((string= type "tools") (define-tools (json-get message :tools)))
          ((string= type "query") (start-kernel-thread (lambda () (answer message))))
          ((string= type "interrupt")
           (setf *last-interrupted* id)
           (sb-thread:interrupt-thread (sb-thread:main-thread) (lambda () (interrupt-evaluation id))))
          (t (post *commands* message)))))

(defun next-command ()
  "Wait for a command. Left alone for a second, a worker first gives back the memory that it no longer needs."
  (cond ((not (untidy-p)) (take *commands*))
        ((take *commands* 1))
        (t (tidy-heap)
           (take *commands*))))

(defun greet (hello)
  (setf *generation* (json-get hello :generation)
        *scratch* (sb-ext:parse-native-namestring (json-get hello :scratch) nil #p"" :as-directory t)
        *default-pathname-defaults* *scratch*
        uiop:*temporary-directory* *scratch*
        uiop:*user-cache* (merge-pathnames ".cache/" *scratch*))
  (limit-heap (json-get hello :heap-mb))
  (send "ready" :probe (probe (json-get hello :hidden))))

(defun main ()
  (setf sb-ext:*invoke-debugger-hook* 'end-failed-thread
        *package* (user-package))
  (open-wire)
  (greet (receive))
  (start-kernel-thread (lambda () (loop (dispatch (receive)))))
  (loop (reset-streams)
        (evaluate (next-command))
        (unless (package-name *package*)
          (setf *package* (user-package)))))

;;; Before the image is saved

(defun warm-up ()
  "Fill the caches of CLOS and the printer, which would otherwise cost each new worker tens of milliseconds."
  (let ((*package* (make-package '#:kioku.warm-up :use '(#:common-lisp))))
    (dolist (code '("(defun f (x) (format t \"~&~a ~s~%\" x x) (princ x) (terpri) (print x *error-output*)) (f \"a\")"
                    "(finish-output) (vector 1 1.5 \"a\" (make-hash-table) 'a)" "(list 1 \"a\" 1/2)"
                    "(let (unused) (error \"a\"))" "(read)" "(car 1)" "(f"))
      (dotimes (round 3)
        (evaluate (json-object :id 0 :code code :inputs *inputs*))))
    (describe-name "parse-json")
    (delete-package *package*))
  (forget-values)
  (setf *reference-count* 0))

(defun prepare-image ()
  (let ((package (make-package '#:kioku.user :use (cons '#:common-lisp (remove-if #'package-nicknames *api-packages*)))))
    (setf (documentation package t) "Your own definitions."))
  (setf *inputs* (json-object)
        *print-pretty* nil
        sb-ext:*default-external-format* :utf-8
        sb-ext:*default-c-string-external-format* :utf-8)
  (warm-up)
  (sb-int:encapsulate 'sb-ext:exit 'guard-exit 'guard-exit)
  (sb-ext:lock-package '#:kioku.kernel))
