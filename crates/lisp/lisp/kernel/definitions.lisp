;;;; The user's definitions: keeping them apart from the API, saving their source, and defining them again.

(in-package #:kioku.kernel)

(defparameter *definers*
  '((defpackage . "package")
    (defconstant . "variable") (defvar . "variable") (defparameter . "variable") (define-symbol-macro . "variable")
    (deftype . "type") (defstruct . "type") (defclass . "type") (define-condition . "type")
    (defmacro . "macro") (define-modify-macro . "macro") (defsetf . "setf") (define-setf-expander . "setf")
    (defun . "function") (defgeneric . "function") (defmethod . "method"))
  "The operators whose forms are saved, each with its kind. Kinds are restored in this order.")

(defun definition-kind (form)
  (and (consp form) (proper-list-p form) (rest form) (cdr (assoc (first form) *definers*))))

(defun defined-name (form)
  (let ((name (second form)))
    (if (and (eq (first form) 'defstruct) (consp name)) (first name) name)))

(defun progn-p (form)
  (and (consp form) (eq (first form) 'progn) (proper-list-p form)))

;;; A definition named like part of the API would replace it for the API's own use, so it gets a symbol of its own.

(defun names-defined-by (form)
  (cond ((progn-p form) (mapcan #'names-defined-by (rest form)))
        ((not (and (definition-kind form) (symbolp (defined-name form)))) '())
        ((eq (first form) 'defstruct)
         (let ((name (symbol-name (defined-name form))))
           (list* name (format nil "MAKE-~a" name) (format nil "COPY-~a" name) (format nil "~a-P" name)
                  (loop for slot in (cddr form)
                        collect (format nil "~a-~a" name (if (consp slot) (first slot) slot))))))
        (t (list (symbol-name (defined-name form))))))

(defun shadow-api-names (form)
  "Shadow the API symbols that FORM would redefine. Return true if there were any."
  (let ((names (remove-if-not (lambda (name)
                                (multiple-value-bind (symbol status) (find-symbol name)
                                  (and (eq status :inherited) (member (symbol-package symbol) *api-packages*))))
                              (names-defined-by form))))
    (shadow names)
    names))

(defun eval-replacing (form)
  "Evaluate FORM. If it changes a structure or a constant, take the new definition, as a person would when asked."
  (if (definition-kind form)
      (handler-bind ((sb-ext:defconstant-uneql #'continue)
                     (error (lambda (error)
                              (when (find-restart 'sb-kernel::recklessly-continue error)
                                (continue error)))))
        (eval form))
      (eval form)))

;;; Saving

(defun definition-label (form)
  "Return the name under which FORM replaces an earlier definition of its kind."
  (case (first form)
    (defpackage (string-downcase (second form)))
    (defmethod (let ((parameters (find-if #'listp (cddr form))))
                 (brief 200 "~(~s~{ ~s~} ~s~)" (second form) (loop for item in (cddr form) until (listp item) collect item)
                        (loop for parameter in parameters
                              until (member parameter lambda-list-keywords)
                              collect (if (consp parameter) (second parameter) t)))))
    (t (brief 200 "~(~s~)" (defined-name form)))))

(defun inert-form-p (form)
  "True if evaluating FORM only builds data."
  (or (atom form)
      (member (first form) '(quote function lambda))
      (and (member (first form) '(list vector cons make-hash-table make-array json-object + - * / expt))
           (every #'inert-form-p (rest form)))))

(defun form-text (form)
  (let ((*print-circle* t) (*print-pretty* t) (*print-length* nil) (*print-level* nil) (*print-case* :downcase))
    (prin1-to-string form)))

(defun save-definition (form source)
  "Tell the host if FORM, which has just run, is a definition. SOURCE is its text, or NIL to print it."
  (let ((kind (definition-kind form)))
    (when kind
      (send "defined" :kind kind :name (definition-label form) :package (package-name *package*)
                      ;; The form that computed a variable may have had effects, which must not happen again.
                      :source (cond ((and (equal kind "variable") (not (inert-form-p (third form))))
                                     (form-text `(defvar ,(second form))))
                                    (source)
                                    (t (form-text form)))))))

(defun saved-definitions ()
  "Return a vector of the saved definitions, as objects with \"kind\", \"name\", \"package\" and \"source\".
Top-level DEFUN, DEFMACRO, DEFSTRUCT and like forms are saved outside the worker as they are evaluated."
  (exchange "definitions"))

(defun forget-definition (name)
  "Drop the saved source of everything called NAME, a symbol or string. The live definition stays.
Returns true if there was any."
  (exchange "forget" :name (if (stringp name) name (brief 200 "~(~s~)" name))))

;;; Restoring

(defun read-definition (definition)
  (let ((*read-eval* nil))
    (values (read-from-string (json-get definition :source)))))

(defun call-in-package-of (definition function)
  (let ((*package* (or (find-package (json-get definition :package)) *package*)))
    (funcall function)))

(defun define-again (definition)
  "Evaluate a saved definition. Return NIL, or a description of why it failed."
  (handler-case (call-in-package-of definition (lambda () (eval-replacing (read-definition definition)) nil))
    (error (error) (one-line (brief 200 "~a: ~a" (json-get definition :name) error)))))

(defun definitions-of-kind (kinds definitions)
  (loop for kind in kinds
        append (remove kind definitions :key (lambda (definition) (json-get definition :kind)) :test-not #'equal)))

(defun unbound-definition-p (definition)
  (call-in-package-of definition
                      (lambda ()
                        (let ((form (ignore-errors (read-definition definition))))
                          (and (eq (first form) 'defvar) (not (boundp (second form))))))))

(defun restore-definitions ()
  "Define the saved definitions again, as after a crash or restart. No other form runs and the host cannot be called,
so a variable that was computed comes back unbound. Returns an object: the names \"restored\" and \"unbound\",
and what \"failed\"."
  (let* ((definitions (definitions-of-kind (remove-duplicates (mapcar #'cdr *definers*) :test #'equal)
                                           (coerce (saved-definitions) 'list)))
         (*host-calls-refused* "The host cannot be called while definitions are restored."))
    (dolist (definition definitions)
      (ignore-errors (call-in-package-of definition (lambda () (shadow-api-names (read-definition definition))))))
    ;; Definitions depend on each other in any order (a macro on a function, a variable on another), so a quiet
    ;; first round puts in place what the second needs.
    (handler-bind ((warning #'muffle-warning) (sb-c:compiler-error #'continue))
      (let ((*error-output* (make-broadcast-stream)))
        (with-compilation-unit (:override t)
          (mapc #'define-again definitions))))
    (let ((failures (mapcar #'define-again definitions)))
      (flet ((names (definitions)
               (map 'vector (lambda (definition) (json-get definition :name)) definitions)))
        (json-object :restored (names (loop for definition in definitions
                                            for failure in failures
                                            unless failure collect definition))
                     :unbound (names (remove-if-not #'unbound-definition-p
                                                    (definitions-of-kind '("variable") definitions)))
                     :failed (coerce (remove nil failures) 'vector))))))
