;;;; Reading submitted code. All of it is checked before any of it runs.

(in-package #:kioku.kernel)

(define-condition syntax-error (error)
  ((message :initarg :message :reader syntax-error-message)
   (line :initarg :line :reader syntax-error-line)
   (column :initarg :column :reader syntax-error-column)
   (unclosed :initarg :unclosed :reader syntax-error-unclosed))
  (:report (lambda (error stream)
             (format stream "Line ~d, column ~d: ~a"
                     (syntax-error-line error) (syntax-error-column error) (syntax-error-message error)))))

(defun syntax-error (source position message &optional unclosed)
  (multiple-value-bind (line column) (line-and-column source position)
    (error 'syntax-error :line line :column column :message message :unclosed unclosed)))

(defun closing-delimiter (source start delimiter)
  (loop with index = start
        while (< index (length source))
        do (cond ((char= (char source index) delimiter) (return index))
                 ((char= (char source index) #\\) (incf index 2))
                 (t (incf index)))))

(defun open-delimiters (source start)
  "Return the positions of the parentheses, string or comment after START that never close, innermost first."
  (let ((open '()))
    (do ((index start (1+ index)))
        ((>= index (length source)) open)
      (flet ((skip-to (end)
               (setf index (or end (return (cons index open))))))
        (case (char source index)
          (#\( (push index open))
          (#\) (pop open))
          (#\\ (incf index))
          (#\; (setf index (or (position #\Newline source :start index) (length source))))
          ((#\" #\|) (skip-to (closing-delimiter source (1+ index) (char source index))))
          (#\# (when (eql (char-at source (1+ index)) #\|)
                 (let ((end (search "|#" source :start2 (+ index 2))))
                   (skip-to (and end (1+ end)))))))))))

(defun unclosed-error (source start)
  (let* ((open (open-delimiters source start))
         (text-p (and open (char/= (char source (first open)) #\()))
         (position (cond (text-p (first open)) (open (first (last open))) (t start)))
         (form (brief 80 "~a" (subseq source position (position #\Newline source :start position)))))
    (syntax-error source position
                  (cond (text-p "this string, |symbol| or comment is never closed.")
                        (open (format nil "this form lacks ~d closing parenthes~:*~[~;is~:;es~]." (length open)))
                        (t "the code ends in the middle of a form."))
                  form)))

(defun skip-blanks (source position)
  "Return the first position from POSITION on that is in neither white space nor a line comment."
  (loop (case (char-at source position)
          ((#\Space #\Tab #\Newline #\Return #\Page #.(code-char #xFEFF)) (incf position))
          (#\; (setf position (or (position #\Newline source :start position) (length source))))
          (t (return position)))))

(defun reader-complaint (error)
  (one-line (if (typep error 'simple-condition)
                (brief 300 "~?" (simple-condition-format-control error) (simple-condition-format-arguments error))
                (first (uiop:split-string (brief 300 "~a" error) :separator '(#\Newline))))))

(defvar *before-reading* #'identity
  "Gets each source before it is read, to make the symbols that exist only on demand.")

(defun map-forms (function source)
  "Read each form of SOURCE and call FUNCTION with it and its start and end, before reading the next."
  (let ((source (coerce source 'text)))
    (funcall *before-reading* source)
    ;; Not WITH-INPUT-FROM-STRING, whose stream would be gone while a reader error still refers to it.
    (loop with stream = (make-string-input-stream source)
          for start = (skip-blanks source (file-position stream))
          for form = (handler-case (progn (file-position stream start)
                                          (read-preserving-whitespace stream nil stream))
                       (end-of-file () (unclosed-error source start))
                       (error (error)
                         (syntax-error source (max start (1- (file-position stream))) (reader-complaint error))))
          until (eq form stream)
          do (funcall function form start (file-position stream)))))

(defun changes-reading-p (form)
  "True if running FORM may change how the forms after it read."
  (and (consp form)
       (or (member (first form) '(defpackage in-package make-package use-package export import shadow
                                  shadowing-import require load set-macro-character set-dispatch-macro-character
                                  restore-definitions asdf:load-system uiop:define-package
                                  sb-ext:add-package-local-nickname))
           (and (member (first form) '(progn eval-when unless when let))
                (proper-list-p form)
                (some #'changes-reading-p (rest form))))))

(defun readtable-without-evaluation ()
  (let ((readtable (copy-readtable)))
    (set-dispatch-macro-character #\# #\. (lambda (stream char count)
                                            (declare (ignore char count))
                                            (let ((*read-suppress* t))
                                              (read stream t nil t)))
                                  readtable)
    readtable))

(defun check-syntax (source)
  "Signal SYNTAX-ERROR unless all of SOURCE reads, and return its forms. Runs nothing, not even #. forms.
After a form that changes how the rest reads, only the structure of the rest can be checked."
  (let ((*readtable* (if (search "#." source) (readtable-without-evaluation) *readtable*))
        (*read-suppress* nil)
        (forms '()))
    (map-forms (lambda (form start end)
                 (declare (ignore start end))
                 (push form forms)
                 (when (changes-reading-p form)
                   (setf *read-suppress* t)))
               source)
    (nreverse forms)))
