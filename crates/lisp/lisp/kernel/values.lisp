;;;; Turning values and conditions into text of a bounded size, and keeping references to values.

(in-package #:kioku.kernel)

(defconstant +value-limit+ (* 8 1024 1024))
(defconstant +reference-limit+ 1000)

(defun plain-tree-p (value)
  "True if VALUE surely has no cycle. *PRINT-CIRCLE* also labels what is merely shared, which is hard to read."
  (let ((budget +value-limit+))
    (labels ((walk (value depth)
               (and (< depth 200)
                    (plusp (decf budget))
                    (typecase value
                      (cons (loop for rest = value then (cdr rest)
                                  while (consp rest)
                                  always (walk (car rest) (1+ depth))
                                  finally (return (walk rest depth))))
                      ((array t) (loop for index below (array-total-size value)
                                       always (walk (row-major-aref value index) (1+ depth))))
                      ((or hash-table package pathname) t)
                      (t (not (typep value '(or structure-object standard-object))))))))
      (walk value 0))))

(defun printed (value &optional (limit +value-limit+))
  "Return what Lisp prints for VALUE, up to LIMIT characters, and whether that is all of it."
  (let ((*print-circle* (not (plain-tree-p value)))
        (*print-level* (or *print-level* 200))
        (*print-readably* nil)
        (*print-pretty* nil))
    (capture limit (lambda (stream) (prin1 value stream)))))

(defun brief (limit control &rest arguments)
  "Like FORMAT, but safe for arguments that are huge, circular or fail to print, and cut at LIMIT characters."
  (let ((*print-length* 20) (*print-level* 5) (*print-circle* nil) (*print-readably* nil) (*print-pretty* t)
        (*print-right-margin* 1000) (*print-base* 10) (*print-radix* nil))
    (multiple-value-bind (text whole)
        (handler-case (capture limit (lambda (stream) (apply #'format stream control arguments)))
          (serious-condition () (values "(could not be printed)" t)))
      (if whole text (concatenate 'string text "…")))))

(defun one-line (text)
  (format nil "~{~a~^ ~}" (remove "" (uiop:split-string text :separator '(#\Space #\Newline #\Tab)) :test #'string=)))

(defun value-json (value)
  "Return the JSON text that a result shows for VALUE, or NIL if that is over the limit."
  (flet ((encode (value)
           (let ((*json-fallback* #'printed))
             (multiple-value-bind (text whole) (capture +value-limit+ (lambda (stream) (write-json value stream)))
               (and whole text)))))
    (if (typep value '(or vector hash-table real))
        (handler-case (encode value)
          (json-error () (encode (printed value))))
        (encode (printed value)))))

;;; References

(sb-ext:defglobal *generation* 0)
(sb-ext:defglobal *reference-count* 0)
(sb-ext:define-load-time-global *references* (make-hash-table :test 'equal :synchronized t))

(defun reference-name (number)
  (format nil "r~d.~d" *generation* number))

(defun remember (value)
  "Keep VALUE in place of the oldest one, and return the name of its reference."
  (let ((name (reference-name (incf *reference-count*))))
    (remhash (reference-name (- *reference-count* +reference-limit+)) *references*)
    (setf (gethash name *references*) value)
    name))

(defun forget-values ()
  (clrhash *references*)
  (setf * nil ** nil *** nil))

(defun reference (name)
  "Return the live value of an earlier evaluation, given the \"ref\" of its result: (reference \"r1.4\").
Signals an error if it has expired."
  (multiple-value-bind (value found) (gethash name *references*)
    (unless found
      (error "The reference ~a is unknown or has expired. Generation ~d keeps its latest ~:d references."
             name *generation* +reference-limit+))
    value))
