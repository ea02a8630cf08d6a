;;;; One evaluation, from its source to its result, with pauses on the way.

(in-package #:kioku.kernel)

(defconstant +pause-limit+ 4)
(defconstant +warning-limit+ 8)

(defstruct (evaluation (:copier nil) (:predicate nil))
  id
  pause-on-error
  (pauses 0)
  (line nil)
  (warnings '())
  (notices '())
  ;; Restarts that were there before it began, and so are not its own.
  (outer-restarts (compute-restarts)))

(defvar *running* '()
  "The evaluations that can be stopped in this thread, innermost first. A fix runs inside the one that paused.")

(sb-ext:define-load-time-global *commands* (make-mailbox))
(sb-ext:defglobal *last-interrupted* nil)

(defun add-notice (evaluation control &rest arguments)
  (push (apply #'format nil control arguments) (evaluation-notices evaluation)))

(defun finish (evaluation status &rest fields)
  "Unwind EVALUATION, and give it STATUS and the result FIELDS."
  (throw evaluation (list* :status status fields)))

(defun fail (evaluation type message)
  (finish evaluation "error" :error (json-object :type type :message message :backtrace (short-backtrace))))

(defun interrupt-evaluation (id)
  "Runs in the evaluating thread, wherever it was. By now the evaluation may be over."
  (let ((evaluation (find id *running* :key #'evaluation-id)))
    (when evaluation
      (finish evaluation "interrupted"
              :error (json-object :type "INTERRUPTED" :message "" :line (or (evaluation-line evaluation) :null)
                                  :backtrace (short-backtrace))))))

(defun send-result (evaluation fields)
  (flush-output)
  (apply #'send "result" :id (evaluation-id evaluation)
                         :warnings (coerce (reverse (shiftf (evaluation-warnings evaluation) '())) 'vector)
                         :notices (coerce (reverse (shiftf (evaluation-notices evaluation) '())) 'vector)
                         fields))

;;; Running code

(defun note-warning (evaluation warning)
  (unless (typep warning 'sb-kernel:redefinition-warning)
    (let ((count (length (evaluation-warnings evaluation))))
      (cond ((< count +warning-limit+)
             (pushnew (one-line (condition-text warning 300)) (evaluation-warnings evaluation) :test #'string=))
            ((= count +warning-limit+)
             (push (format nil "Only the first ~d warnings are shown." count) (evaluation-warnings evaluation)))))))

(defun call-noting-warnings (evaluation function)
  (flet ((muffle (warning)
           (let ((restart (find-restart 'muffle-warning warning)))
             (when restart
               (invoke-restart restart)))))
    (handler-bind ((sb-ext:compiler-note #'muffle)
                   (warning (lambda (warning)
                              (note-warning evaluation warning)
                              (muffle warning)))
                   (sb-c:compiler-error (lambda (error)
                                          (note-warning evaluation error)
                                          (continue error))))
      ;; One unit, so that a call to a function defined further down draws no warning. Its summary is noise.
      (let ((*error-output* (make-broadcast-stream)))
        (with-compilation-unit (:override t)
          (let ((*error-output* *stderr*))
            (funcall function)))))))

(defun run-form (form source)
  (if (progn-p form)
      (let ((value nil))
        (dolist (form (rest form) value)
          (setf value (run-form form nil))))
      (prog1 (eval-replacing form)
        (save-definition form source))))

(defun run-source (evaluation source)
  "Run the forms of SOURCE in order and return the last one's value."
  (mapc #'shadow-api-names (check-syntax source))
  (let ((value nil) (line 1) (counted 0))
    (call-noting-warnings
     evaluation
     (lambda ()
       (map-forms (lambda (form start end)
                    (incf line (count #\Newline source :start (shiftf counted start) :end start))
                    (let ((text (subseq source start end)))
                      (setf (evaluation-line evaluation) line
                            value (run-form (if (shadow-api-names form) (read-from-string text) form) text))))
                  source)))
    value))

(defun call-guarded (evaluation function)
  "Return the result fields that FUNCTION returns, or those of whatever ends it early."
  (catch evaluation
    (let ((*running* (cons evaluation *running*))
          (sb-ext:*invoke-debugger-hook* (lambda (condition hook)
                                           (let ((sb-ext:*invoke-debugger-hook* hook))
                                             (handle-unhandled evaluation condition))))
          ;; A fix must not be caught by the handlers of the code that paused, nor print into its streams.
          (sb-kernel:*handler-clusters* sb-kernel::**initial-handler-clusters**)
          (*standard-output* *stdout*))
      ;; The interrupt may have overtaken the evaluation that it was meant for.
      (when (eql *last-interrupted* (evaluation-id evaluation))
        (interrupt-evaluation *last-interrupted*))
      (restart-case (funcall function)
        (abort ()
          :report "End the evaluation."
          (list :status "error" :error (json-object :type "ABORTED" :message "The evaluation was aborted.")))))))

(defun value-fields (evaluation value)
  (let ((json (value-json value))
        (reference (remember value)))
    (shiftf *** ** * value)
    (unless json
      (add-notice evaluation "The value is over the limit of 8 MiB, so only its start is shown. ~
                              It is whole in (reference ~s)." reference))
    (list :status "ok" :ref reference :value (or json (to-json (printed value 1000))))))

(defun evaluate (command)
  "Carry out an eval command and send its result."
  (let ((evaluation (make-evaluation :id (json-get command :id) :pause-on-error (json-get command :pause-on-error)))
        (threads (sb-thread:list-all-threads)))
    (loop for name being the hash-keys of (json-get command :inputs) using (hash-value path)
          do (setf (gethash name *inputs*) (sb-ext:parse-native-namestring path)))
    (let ((fields (call-guarded evaluation
                                (lambda ()
                                  (value-fields evaluation (run-source evaluation (json-get command :code)))))))
      (end-stray-threads evaluation threads)
      (send-result evaluation fields))))

;;; Pausing

(defun may-pause-p (evaluation condition)
  (cond ((or (not (evaluation-pause-on-error evaluation)) (typep condition '(or storage-condition syntax-error)))
         nil)
        ((rest *running*)
         (add-notice evaluation "It did not pause, because another evaluation is paused.")
         nil)
        ((>= (evaluation-pauses evaluation) +pause-limit+)
         (add-notice evaluation "It did not pause again: the limit is ~d pauses an evaluation." +pause-limit+)
         nil)
        (t t)))

(defun handle-unhandled (evaluation condition)
  "Stands in for the debugger, and never returns."
  (let ((description (describe-condition condition (evaluation-line evaluation))))
    (if (may-pause-p evaluation condition)
        (pause evaluation condition description)
        (finish evaluation "error" :error description))))

(defun run-fix (evaluation source)
  "Run SOURCE inside the paused EVALUATION. Return its value, or NIL and the result fields of its failure."
  (let* ((fix (make-evaluation :id (evaluation-id evaluation)))
         (fields (call-guarded fix (lambda () (list :status "ok" :value (run-source fix source))))))
    (setf (evaluation-warnings evaluation) (evaluation-warnings fix))
    (if (equal (getf fields :status) "ok")
        (getf fields :value)
        (values nil fields))))

(defun try-restart (evaluation restart source)
  "Invoke RESTART after running SOURCE, if any. Returns only if the evaluation stays paused."
  (multiple-value-bind (value failure) (and (stringp source) (run-fix evaluation source))
    (cond ((equal (getf failure :status) "interrupted") (throw evaluation failure))
          (failure (add-notice evaluation "The fix failed, so it is still paused: ~a"
                               (json-get (getf failure :error) :message)))
          ((not (restart-takes-value-p restart)) (invoke-restart restart))
          ((stringp source) (invoke-restart restart value))
          ((member (first (sb-introspect:function-lambda-list (sb-kernel::restart-function restart)))
                   lambda-list-keywords)
           (invoke-restart restart))
          (t (add-notice evaluation "That restart takes a value, so it is still paused. Give code that computes one.")))))

(defun pause (evaluation condition description)
  "Serve the host's commands with the stack as it is, until one chooses a restart."
  (incf (evaluation-pauses evaluation))
  (let ((restarts (remove-if (lambda (restart) (member restart (evaluation-outer-restarts evaluation)))
                             (compute-restarts condition))))
    (loop (send-result evaluation (list :status "paused" :error description :restarts (describe-restarts restarts)))
          (let ((command (loop for command = (take *commands*)
                               until (equal (json-get command :type) "resume")
                               do (evaluate command)
                               finally (return command))))
            (try-restart evaluation (nth (json-get command :restart) restarts) (json-get command :code))))))
