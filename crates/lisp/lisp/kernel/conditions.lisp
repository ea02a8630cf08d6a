;;;; Describing conditions, backtraces and restarts to the host.

(in-package #:kioku.kernel)

(defconstant +backtrace-frames+ 8)

(defun frame-package-name (name)
  "Return the name of the package that owns the function NAME, which may be a list such as (FLET F :IN G)."
  (typecase name
    (symbol (and (symbol-package name) (package-name (symbol-package name))))
    (cons (frame-package-name (if (member :in name) (first (last name)) (second name))))
    (t "SB-FOREIGN")))

(defun machinery-frame-p (frame)
  (let ((name (first frame)))
    (or (member name '(error cerror invoke-debugger eval break))
        (let ((package (or (frame-package-name name) "")))
          (or (member package '("KIOKU.KERNEL" "KIOKU.API") :test #'string=) (uiop:string-prefix-p "SB-" package))))))

(defun recent-frames ()
  "Return the innermost frames, up to the top-level form."
  (loop for frame in (ignore-errors (sb-debug:list-backtrace :count 60 :from :current-frame))
        until (eq (first frame) 'run-form)
        collect frame))

(defun short-backtrace ()
  "Return the innermost calls of the user's code, as strings."
  (let ((frames (remove-if (lambda (frame) (or (machinery-frame-p frame) (equal frame '((lambda ())))))
                           (recent-frames))))
    (map 'vector (lambda (frame) (one-line (brief 120 "~s" frame)))
         (subseq frames 0 (min (length frames) +backtrace-frames+)))))

(defun condition-text (condition limit)
  (let ((sb-int:*print-condition-references* nil))
    (brief limit "~a" condition)))

(defun miscalled-function (condition)
  "Return the name of the function that has just refused its arguments, if that is what CONDITION says."
  (when (and (typep condition 'program-error) (search "argument" (condition-text condition 100)))
    (let ((name (first (find-if-not #'machinery-frame-p (recent-frames)))))
      (and (symbolp name) (fboundp name) name))))

(defun condition-message (condition)
  (typecase condition
    (sb-kernel::control-stack-exhausted "The stack is exhausted, probably by endless or very deep recursion.")
    (sb-kernel::heap-exhausted-error "The heap is exhausted: one allocation asked for more than the worker has.")
    (undefined-function (format nil "~a~@[ Nearest: ~{~a~^, ~}.~]" (condition-text condition 300)
                                (and (symbolp (cell-error-name condition))
                                     (nearest-names (symbol-name (cell-error-name condition)) 3))))
    (file-error (format nil "~a (OPEN sees only the scratch folder and inputs; the workspace is reached through ~
                             kioku.files and kioku.tools.)" (one-line (condition-text condition 1000))))
    ((and simple-condition (not serious-condition))
     (format nil "~a (A worker has no debugger; pause_on_error stops here instead.)" (condition-text condition 1000)))
    (t (let ((miscalled (miscalled-function condition)))
         (format nil "~a~@[. Usage: ~a~]" (condition-text condition 4000) (and miscalled (signature miscalled)))))))

(defun describe-condition (condition line)
  "Return the JSON object for CONDITION, which the top-level form at LINE signalled. Call it before unwinding."
  (let ((object (json-object :type (symbol-name (class-name (class-of condition)))
                             :message (condition-message condition))))
    (flet ((add (key value)
             (when value
               (setf (gethash key object) value))))
      (cond ((typep condition 'syntax-error)
             (add "line" (syntax-error-line condition))
             (add "column" (syntax-error-column condition))
             (add "unclosed" (syntax-error-unclosed condition)))
            (t (add "code" (and (typep condition 'host-error) (host-error-code condition)))
               (add "line" line)
               (add "backtrace" (short-backtrace)))))
    object))

(defun restart-takes-value-p (restart)
  (consp (sb-introspect:function-lambda-list (sb-kernel::restart-function restart))))

(defun describe-restarts (restarts)
  "Return a JSON object for each of RESTARTS. A name that repeats gets a number: retry, retry-2."
  (let ((seen '()))
    (map 'vector (lambda (restart)
                   (let* ((name (string-downcase (or (restart-name restart) "restart")))
                          (rank (count name (push name seen) :test #'string=)))
                     (json-object :name (if (= rank 1) name (format nil "~a-~d" name rank))
                                  :description (one-line (brief 160 "~a" restart))
                                  :takes-value (restart-takes-value-p restart))))
         restarts)))
