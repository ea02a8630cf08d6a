;;;; The kernel's packages, and the one way to add a package to the API.

(defpackage #:kioku.kernel
  (:use #:common-lisp)
  (:documentation "The worker's internals. Not part of the API.")
  (:export #:define-api-package))

(in-package #:kioku.kernel)

(defvar *api-packages* '()
  "The packages whose symbols KIOKU.USER inherits, in the order of the API map.")

(defun register-api-package (name)
  (let ((package (find-package name)))
    (unless (member package *api-packages*)
      (setf *api-packages* (append *api-packages* (list package))))))

(defmacro define-api-package (name summary &body options)
  "Like DEFPACKAGE, for a package that uses COMMON-LISP, is used by KIOKU.USER and is listed by lisp_describe.
KIOKU.USER does not use one that has a nickname, whose names may therefore clash with others."
  `(progn
     (defpackage ,name (:use #:common-lisp) (:documentation ,summary) ,@options)
     (register-api-package ',name)))

(defpackage #:kioku.tools
  (:use)
  (:nicknames #:tools)
  (:documentation "Each tool as a function with keyword arguments: (tools:exec :command \"ls\")."))
