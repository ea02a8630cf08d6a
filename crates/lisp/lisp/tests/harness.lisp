;;;; Each other file in this folder is evaluated after this one, in a confined worker of its own.

(defvar *tests* '())
(defvar *failures* '())
(defvar *test* nil)

(defmacro deftest (name &body body)
  `(push (cons ',name (lambda () ,@body)) *tests*))

(defun note-failure (control &rest arguments)
  (push (format nil "~(~a~): ~?" *test* control arguments) *failures*))

(defun same-p (a b)
  "Like EQUAL, but looks into vectors and hash tables."
  (typecase a
    (string (equal a b))
    (vector (and (vectorp b) (not (stringp b)) (= (length a) (length b)) (every #'same-p a b)))
    (cons (and (consp b) (same-p (car a) (car b)) (same-p (cdr a) (cdr b))))
    (hash-table (and (hash-table-p b) (string= (to-json a) (to-json b))))
    (t (equal a b))))

(defmacro is (form &optional (expected nil expected-p))
  "Check that FORM gives EXPECTED, or without that, anything true."
  `(let ((actual ,form))
     (unless ,(if expected-p `(same-p actual ,expected) 'actual)
       (note-failure "~s gave ~s" ',form actual))))

(defmacro signals (type form &optional (text ""))
  "Check that FORM signals TYPE, with TEXT in its message."
  `(handler-case (note-failure "~s gave ~s and did not signal" ',form ,form)
     (,type (condition)
       (unless (search ,text (princ-to-string condition))
         (note-failure "~s signalled: ~a" ',form condition)))))

(defun run-tests ()
  "Return a vector of the failures."
  (assert *tests*)
  (loop for (*test* . function) in (reverse *tests*)
        do (handler-case (funcall function)
             (error (error) (note-failure "~a" error))))
  (coerce (reverse *failures*) 'vector))
