;;;; Messages to and from the host: JSON, cut into frames. A frame is a 32-bit big-endian length, whose top bit
;;;; says that the message goes on in the next frame, and then that many bytes.

(in-package #:kioku.kernel)

(defconstant +frame-limit+ (* 1024 1024))
(defconstant +message-limit+ (* 64 1024 1024))
(defconstant +continues+ (ash 1 31))

(deftype octets () '(simple-array (unsigned-byte 8) (*)))

(sb-ext:defglobal *from-host* nil)
(sb-ext:defglobal *to-host* nil)
(sb-ext:defglobal *send-lock* (sb-thread:make-mutex :name "send"))

(define-condition message-too-large (error) ()
  (:report "A message to the host is over the limit of 64 MiB."))

(defun open-wire ()
  "Move the host's pipes off descriptors 0 and 1, so that not even foreign code reads or prints into them."
  (setf *from-host* (sb-posix:fcntl 0 sb-posix:f-dupfd 100)
        *to-host* (sb-posix:fcntl 1 sb-posix:f-dupfd 100))
  (multiple-value-bind (empty writer) (sb-posix:pipe)
    (sb-posix:close writer)
    (sb-posix:dup2 empty 0)
    (sb-posix:close empty))
  (sb-posix:dup2 2 1))

(defun quit-now (status)
  (sb-alien:alien-funcall (sb-alien:extern-alien "_exit" (function sb-alien:void sb-alien:int)) status))

(defun transfer (direction octets start end)
  "Read or write all of OCTETS from START to END. A worker has no use once the host is gone, so then it exits."
  (declare (octets octets))
  (sb-sys:with-pinned-objects (octets)
    (loop while (< start end)
          do (multiple-value-bind (count errno)
                 (ecase direction
                   (:read (sb-unix:unix-read *from-host* (sb-sys:sap+ (sb-sys:vector-sap octets) start) (- end start)))
                   (:write (sb-unix:unix-write *to-host* octets start (- end start))))
               (cond ((and count (plusp count)) (incf start count))
                     ((or count (/= errno sb-unix:eintr)) (quit-now 0))))))
  octets)

(defun make-octets (size)
  (make-array size :element-type '(unsigned-byte 8)))

(defun read-octets (size)
  (transfer :read (make-octets size) 0 size))

(defun join-octets (pieces)
  (let ((whole (make-octets (reduce #'+ pieces :key #'length)))
        (start 0))
    (dolist (piece pieces whole)
      (replace (the octets whole) (the octets piece) :start1 start)
      (incf start (length piece)))))

(defun receive ()
  "Wait for the host's next message."
  (let ((pieces (loop for header = (reduce (lambda (high low) (+ (ash high 8) low)) (read-octets 4))
                      collect (read-octets (logandc2 header +continues+))
                      while (logtest header +continues+))))
    (parse-json (sb-ext:octets-to-string (join-octets pieces) :external-format :utf-8))))

(defun write-frame (octets start end continues)
  (declare (octets octets))
  (let ((header (logior (- end start) (if continues +continues+ 0)))
        (frame (make-octets (+ 4 (- end start)))))
    (declare (octets frame))
    (dotimes (index 4)
      (setf (aref frame index) (ldb (byte 8 (- 24 (* 8 index))) header)))
    (replace frame octets :start1 4 :start2 start)
    (transfer :write frame 0 (length frame))))

;; A message is encoded as it is written. As a string it would take four bytes a character, several times over.
(defclass message-output (sb-gray:fundamental-character-output-stream)
  ((octets :initform (make-octets 256))
   (size :initform 0)))

(defun reserve-octets (stream count)
  "Add COUNT octets to the message in STREAM, and return the index of the first."
  (with-slots (octets size) stream
    (when (> (+ size count) +message-limit+)
      (error 'message-too-large))
    (when (> (+ size count) (length octets))
      (setf octets (replace (the octets (make-octets (* 2 (+ size count)))) (the octets octets))))
    (shiftf size (+ size count))))

(defmethod sb-gray:stream-write-string ((stream message-output) string &optional (start 0) end)
  (loop with end = (or end (length string))
        for from from start below end by 65536
        do (let* ((piece (sb-ext:string-to-octets string :start from :end (min end (+ from 65536))
                                                         :external-format :utf-8))
                  (index (reserve-octets stream (length piece))))
             (replace (the octets (slot-value stream 'octets)) (the octets piece) :start1 index)))
  string)

(defmethod sb-gray:stream-write-char ((stream message-output) char)
  (if (< (char-code char) 128)
      (let ((index (reserve-octets stream 1)))
        (setf (aref (the octets (slot-value stream 'octets)) index) (char-code char)))
      (write-string (string char) stream))
  char)

(defmethod sb-gray:stream-line-column ((stream message-output))
  nil)

(defun send (type &rest fields)
  "Send a message of TYPE with FIELDS, a property list. Does nothing while the image is being built."
  (let ((*json-fallback* nil)
        (stream (make-instance 'message-output)))
    (write-json (apply #'json-object :type type fields) stream)
    (when *to-host*
      ;; An interrupt must not leave half a message in the pipe.
      (sb-sys:without-interrupts
        (sb-thread:with-recursive-lock (*send-lock*)
          (with-slots (octets size) stream
            (loop for start from 0 below size by +frame-limit+
                  for end = (min size (+ start +frame-limit+))
                  do (write-frame octets start end (< end size)))))))))

;;; Mailboxes carry messages from the thread that receives them to the one that waits.

(defstruct (mailbox (:copier nil) (:predicate nil))
  (lock (sb-thread:make-mutex))
  (filled (sb-thread:make-semaphore))
  (messages '()))

(defun post (mailbox message)
  (sb-thread:with-mutex ((mailbox-lock mailbox))
    (setf (mailbox-messages mailbox) (nconc (mailbox-messages mailbox) (list message))))
  (sb-thread:signal-semaphore (mailbox-filled mailbox)))

(defun take (mailbox &optional timeout)
  "Return the oldest message in MAILBOX, or NIL if none comes within TIMEOUT seconds."
  (when (sb-thread:wait-on-semaphore (mailbox-filled mailbox) :timeout timeout)
    (sb-thread:with-mutex ((mailbox-lock mailbox))
      (pop (mailbox-messages mailbox)))))
