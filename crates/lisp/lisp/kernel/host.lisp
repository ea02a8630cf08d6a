;;;; Calls to the host, and the API that is built directly on them.

(in-package #:kioku.kernel)

(define-condition host-error (error)
  ((code :initarg :code :reader host-error-code)
   (message :initarg :message :reader host-error-message)
   (hint :initarg :hint :initform nil :reader host-error-hint))
  (:report (lambda (error stream)
             (format stream "~a~@[~%~a~]" (host-error-message error) (host-error-hint error))))
  (:documentation "Signalled when the host refuses or fails a call. Offers the restarts RETRY and USE-VALUE."))

(setf (documentation 'host-error-code 'function) "Return the code of a HOST-ERROR, a string such as \"NOT_FOUND\"."
      (documentation 'host-error-message 'function) "Return what happened, for a HOST-ERROR."
      (documentation 'host-error-hint 'function) "Return what to do next about a HOST-ERROR, or NIL.")

(sb-ext:define-load-time-global *call-count* (list 0))
(sb-ext:define-load-time-global *open-calls* (make-hash-table :synchronized t))

(defvar *host-calls-refused* nil
  "NIL, or the reason why this thread may not call the host now.")

(defun deliver-reply (reply)
  (let ((mailbox (gethash (json-get reply :call) *open-calls*)))
    (when mailbox
      (post mailbox reply))))

(defun exchange (type &rest fields)
  "Send a request and return the value of the host's reply. Signals HOST-ERROR."
  (when *host-calls-refused*
    (error 'host-error :code "DENIED" :message *host-calls-refused*))
  (flush-output)
  (let* ((call (sb-ext:atomic-incf (car *call-count*)))
         (mailbox (make-mailbox))
         (reply (unwind-protect
                     (progn (setf (gethash call *open-calls*) mailbox)
                            (apply #'send type :call call fields)
                            (take mailbox))
                  (remhash call *open-calls*)))
         (failure (json-get reply :error)))
    (when failure
      (error 'host-error :code (json-get failure :code) :message (json-get failure :message)
                         :hint (json-get failure :hint)))
    (values (json-get reply :value))))

(defun call-host (name &rest arguments)
  "Run the host's operation NAME with ARGUMENTS, a property list, and return its result as parsed JSON.
:OLD-TEXT is sent as \"old_text\" and NIL as false. Signals HOST-ERROR, with the restarts RETRY and USE-VALUE."
  (check-type name string)
  (loop (restart-case (return (exchange "call" :name name :arguments (apply #'json-object arguments)))
          (retry ()
            :report (lambda (stream) (format stream "Call ~a again." name)))
          (use-value (value)
            :report (lambda (stream) (format stream "Go on as if ~a had returned a value." name))
            (return value)))))

;;; Tools

(defun tool-arguments (arguments types)
  "NIL is false for a boolean and empty for an array. For any other argument it means that none was given."
  (when (oddp (length arguments))
    (error "A tool takes keyword arguments, as in (tools:read :path \"a.txt\")."))
  (loop for (key value) on arguments by #'cddr
        for type = (json-get types key)
        when (or value (not type) (equal type "boolean"))
          append (list key value)
        else when (equal type "array")
               append (list key #())))

(defun spelled-as-declared (arguments types)
  "Keywords have no case, so :PAGE-SIZE must find an argument that a tool declares as \"pageSize\"."
  (flet ((letters (key) (remove-if-not #'alphanumericp (json-key key))))
    (loop for argument in arguments
          for key-p = t then (not key-p)
          collect (or (and key-p
                           (not (json-get types argument))
                           (loop for name being the hash-keys of types
                                 when (string-equal (letters name) (letters argument)) return name))
                      argument))))

(defun define-tool (name doc types)
  (let ((function (lambda (&rest arguments)
                    (apply #'call-host name (tool-arguments (spelled-as-declared arguments types) types)))))
    (dolist (spelling (list name (substitute #\- #\_ name)))
      (let ((symbol (intern (string-upcase spelling) '#:kioku.tools)))
        (export symbol '#:kioku.tools)
        (setf (fdefinition symbol) function
              (get symbol 'tool-doc) doc)))))

;; Closures share one docstring, and giving each its own through SETF is slow enough to show in a worker's start.
(defmethod documentation :around ((symbol symbol) (type (eql 'function)))
  (or (get symbol 'tool-doc) (call-next-method)))

(defun define-tools (tools)
  "Make TOOLS the functions of KIOKU.TOOLS. Symbols stay, so that compiled callers find a tool that comes back."
  (do-external-symbols (symbol '#:kioku.tools)
    (fmakunbound symbol)
    (remprop symbol 'tool-doc))
  (loop for tool across tools
        do (define-tool (json-get tool :name) (json-get tool :doc) (json-get tool :types))))

;;; Proposals

(defun propose-write (path content)
  "Ask that the workspace file PATH hold the string CONTENT. The host applies an evaluation's proposals as one
batch if it succeeds, and drops them if not. Returns PATH. Signals HOST-ERROR after 100 in one evaluation."
  (check-type path (or string pathname))
  (check-type content string)
  (exchange "propose" :path path :content content)
  path)

(defun propose-delete (path)
  "Ask that the workspace file PATH be deleted, in the same batch as those of PROPOSE-WRITE. Returns PATH."
  (check-type path (or string pathname))
  (exchange "propose" :path path)
  path)

;;; Folders

(sb-ext:defglobal *scratch* nil)
(sb-ext:defglobal *inputs* nil)

(defun scratch-directory ()
  "Return the pathname of the worker's private folder, the only one where OPEN can write.
OPEN and LOAD take relative names from here, not from the workspace."
  *scratch*)

(defun input-path (name)
  "Return the pathname of the read-only copy of NAME, a file given in the `inputs` of this or an earlier evaluation.
Signals an error if there is none."
  (or (gethash name *inputs*)
      (error "~s is not an input. Name it in the `inputs` of lisp_eval.~@[ The inputs are ~{~s~^, ~}.~]"
             name (loop for name being the hash-keys of *inputs* collect name))))

;;; Loops that can go on after a pause

(defun call-with-items (function items)
  (let ((results '()))
    (map nil (lambda (item)
               (loop (restart-case (return (push (funcall function item) results))
                       (retry ()
                         :report (lambda (stream) (write-string (brief 100 "Start the item ~s again." item) stream)))
                       (skip ()
                         :report (lambda (stream) (write-string (brief 100 "Leave out the item ~s." item) stream))
                         (return)))))
         items)
    (coerce (nreverse results) 'vector)))

(defmacro do-items ((variable items) &body body)
  "Run BODY with VARIABLE bound to each of the sequence ITEMS, and return a vector of its values.
Each item has the restarts RETRY and SKIP, so with pause_on_error the loop goes on from the item that failed."
  `(block nil
     (call-with-items (lambda (,variable) (declare (ignorable ,variable)) ,@body) ,items)))

(defun retry (&optional condition)
  "Invoke the innermost RETRY restart, of a host call or of DO-ITEMS. Returns NIL if there is none."
  (let ((restart (find-restart 'retry condition)))
    (and restart (invoke-restart restart))))

(defun skip (&optional condition)
  "Invoke the SKIP restart of DO-ITEMS, as in (handler-bind ((error #'skip)) ...). Returns NIL if there is none."
  (let ((restart (find-restart 'skip condition)))
    (and restart (invoke-restart restart))))
