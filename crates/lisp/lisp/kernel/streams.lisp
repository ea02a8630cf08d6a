;;;; The standard streams of a worker: output goes to the host as messages, and there is no input.

(in-package #:kioku.kernel)

(defconstant +lines-sent-at-once+ 200
  "Lines a second that are sent as they end. Beyond that, output waits for a full buffer.")

(defstruct (outlet (:copier nil) (:predicate nil))
  name
  (lock (sb-thread:make-mutex))
  (buffer (make-string 16384) :type text)
  (size 0 :type fixnum)
  (column 0 :type fixnum)
  (second 0)
  (lines 0))

(defclass host-output (sb-gray:fundamental-character-output-stream)
  ((outlet :initarg :outlet :reader outlet)))

(defmacro with-outlet ((outlet stream) &body body)
  `(let ((,outlet (outlet ,stream)))
     (sb-sys:without-interrupts
       (sb-thread:with-recursive-lock ((outlet-lock ,outlet))
         ,@body))))

(defun drain (outlet)
  (when (plusp (outlet-size outlet))
    (send "output" :stream (outlet-name outlet)
                   :text (subseq (outlet-buffer outlet) 0 (shiftf (outlet-size outlet) 0)))))

(defun end-line (outlet)
  (let ((second (floor (get-internal-real-time) internal-time-units-per-second)))
    (unless (eql second (shiftf (outlet-second outlet) second))
      (setf (outlet-lines outlet) 0)))
  (setf (outlet-column outlet) 0)
  (when (<= (incf (outlet-lines outlet)) +lines-sent-at-once+)
    (drain outlet)))

(defun put-char (outlet char)
  (setf (schar (outlet-buffer outlet) (outlet-size outlet)) char)
  (incf (outlet-column outlet))
  (when (= (incf (outlet-size outlet)) (length (outlet-buffer outlet)))
    (drain outlet))
  (when (char= char #\Newline)
    (end-line outlet)))

(defmethod sb-gray:stream-write-char ((stream host-output) char)
  (with-outlet (outlet stream)
    (put-char outlet char))
  char)

(defmethod sb-gray:stream-write-string ((stream host-output) string &optional (start 0) end)
  ;; In pieces, so that a huge string can be interrupted.
  (loop with end = (or end (length string))
        for from from start below end by 4096
        do (with-outlet (outlet stream)
             (loop for index from from below (min end (+ from 4096))
                   do (put-char outlet (char string index)))))
  string)

(defmethod sb-gray:stream-line-column ((stream host-output))
  (outlet-column (outlet stream)))

(defmethod sb-gray:stream-force-output ((stream host-output))
  (with-outlet (outlet stream)
    (drain outlet)))

(defmethod sb-gray:stream-finish-output ((stream host-output))
  (force-output stream))

(defmethod close ((stream host-output) &key abort)
  (declare (ignore abort))
  nil)

(define-condition no-input (end-of-file) ()
  (:report "A worker has no standard input. Put the data in the code, or read it from a file."))

(defclass absent-input (sb-gray:fundamental-character-input-stream) ())

(defmethod sb-gray:stream-read-char ((stream absent-input))
  (error 'no-input :stream stream))

(defmethod sb-gray:stream-line-column ((stream absent-input))
  nil)

(defmethod sb-gray:stream-listen ((stream absent-input))
  nil)

(sb-ext:define-load-time-global *stdout* (make-instance 'host-output :outlet (make-outlet :name "stdout")))
(sb-ext:define-load-time-global *stderr* (make-instance 'host-output :outlet (make-outlet :name "stderr")))
(sb-ext:define-load-time-global *stdin* (make-instance 'absent-input))
(sb-ext:define-load-time-global *terminal* (make-two-way-stream *stdin* *stdout*))

(defun flush-output ()
  (force-output *stdout*)
  (force-output *stderr*))

(defun reset-streams ()
  "Point the standard streams at the host, whatever earlier code did to them. Threads inherit these values."
  (setf *standard-output* *stdout* *trace-output* *stdout* *error-output* *stderr* *standard-input* *stdin*
        *terminal-io* *terminal* *query-io* *terminal* *debug-io* *terminal*
        (outlet-column (outlet *stdout*)) 0
        (outlet-column (outlet *stderr*)) 0))

;;; Printing something of unknown size

(defclass bounded-output (sb-gray:fundamental-character-output-stream)
  ((target :initarg :target)
   (left :initarg :left)))

(defmethod sb-gray:stream-write-string ((stream bounded-output) string &optional (start 0) end)
  (with-slots (target left) stream
    (let ((end (or end (length string))))
      (write-string string target :start start :end (min end (+ start left)))
      (when (minusp (decf left (- end start)))
        (throw stream nil))))
  string)

(defmethod sb-gray:stream-write-char ((stream bounded-output) char)
  (with-slots (target left) stream
    (when (minusp (decf left))
      (throw stream nil))
    (write-char char target)))

(defmethod sb-gray:stream-line-column ((stream bounded-output))
  (sb-kernel:charpos (slot-value stream 'target)))

(defun capture (limit function)
  "Call FUNCTION with a stream, and stop it after LIMIT characters. Return what it wrote and whether that is all."
  (let* ((target (make-string-output-stream))
         (stream (make-instance 'bounded-output :target target :left limit))
         (whole (catch stream
                  (funcall function stream)
                  t)))
    (values (get-output-stream-string target) whole)))
