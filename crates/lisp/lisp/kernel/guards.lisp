;;;; What keeps a worker alive when code leaves threads behind, fills the heap or tries to exit.

(in-package #:kioku.kernel)

;;; Threads

(defparameter *kernel-thread-name* "kioku kernel")

(defun start-kernel-thread (function)
  (sb-thread:make-thread function :name *kernel-thread-name*))

(defun end-stray-threads (evaluation earlier-threads)
  "End the threads that EVALUATION left running, which would otherwise work, print and allocate unseen."
  (let ((strays (remove-if (lambda (thread)
                             (or (member thread earlier-threads)
                                 (sb-thread:thread-ephemeral-p thread)
                                 (equal (sb-thread:thread-name thread) *kernel-thread-name*)))
                           (sb-thread:list-all-threads)))
        (deadline (+ (get-internal-real-time) internal-time-units-per-second)))
    (dolist (thread strays)
      (ignore-errors (sb-thread:terminate-thread thread)))
    (dolist (thread strays)
      (sb-thread:join-thread thread :default nil
                                    :timeout (max 1/1000 (/ (- deadline (get-internal-real-time))
                                                            internal-time-units-per-second))))
    (when strays
      (add-notice evaluation "~d thread~:p still running at the end ~:*~[~;was~:;were~] stopped. Join threads before ~
                              returning.~[~:;~:* ~d did not respond; reset the worker to be rid of that.~]"
                  (length strays) (count-if #'sb-thread:thread-alive-p strays)))))

(defun end-failed-thread (condition hook)
  "The debugger for everything outside an evaluation's own thread."
  (declare (ignore hook))
  (when (or (sb-thread:main-thread-p) (equal (sb-thread:thread-name sb-thread:*current-thread*) *kernel-thread-name*))
    (write-line (brief 1000 "The worker's kernel failed: ~a" condition) sb-sys:*stderr*)
    (finish-output sb-sys:*stderr*)
    (quit-now 70))
  (format *stderr* "~&A thread ended with an error: ~a~%" (condition-message condition))
  (sb-thread:abort-thread))

;;; The heap. A collection that runs out of room is fatal, so the host reserves over twice the limit, and an
;;; evaluation is stopped as soon as it passes the limit itself.

(defconstant +nursery-bytes+ (* 24 1024 1024))

(sb-ext:defglobal *heap-limit* 0)
(sb-ext:defglobal *checking-heap* nil)
(sb-ext:defglobal *usage-when-tidy* 0)

(defun heap-full-p ()
  (> (sb-kernel:dynamic-usage) *heap-limit*))

(defun relieve-heap ()
  "Runs in the evaluating thread. Frees what it can, and ends the evaluation if that is not enough."
  (unwind-protect
       (let ((evaluation (first *running*)))
         (when evaluation
           (sb-ext:gc :full t)
           (when (and (heap-full-p) (plusp (hash-table-count *references*)))
             (forget-values)
             (add-notice evaluation "The references to earlier values expired, to free memory.")
             (sb-ext:gc :full t))
           (when (heap-full-p)
             (fail evaluation "HEAP-EXHAUSTED"
                   (format nil "The heap is exhausted: the limit is ~d MiB (lisp.heap_mb). Definitions and variables ~
                                are kept; set large variables to NIL to make room."
                           (floor *heap-limit* (* 1024 1024)))))))
    (setf *checking-heap* nil)))

(defun watch-heap ()
  (when (and (heap-full-p) (not (shiftf *checking-heap* t)))
    (sb-thread:interrupt-thread (sb-thread:main-thread) (lambda () (sb-sys:with-interrupts (relieve-heap))))))

(defun limit-heap (megabytes)
  (setf *heap-limit* (* megabytes 1024 1024)
        *usage-when-tidy* (sb-kernel:dynamic-usage)
        (sb-ext:bytes-consed-between-gcs) +nursery-bytes+)
  (push 'watch-heap sb-ext:*after-gc-hooks*))

(defun untidy-p ()
  "True if the heap has grown enough to be worth a full collection, whose cost rises with the live data."
  (> (sb-kernel:dynamic-usage) (* 5/4 *usage-when-tidy*)))

(defun tidy-heap ()
  "Only a full collection returns pages to the system."
  (sb-sys:scrub-control-stack)
  (sb-ext:gc :full t)
  (setf *usage-when-tidy* (sb-kernel:dynamic-usage)))

;;; Exit

(defun guard-exit (exit &rest arguments &key abort &allow-other-keys)
  "Scripts end with EXIT out of habit, and that should not cost the heap. :ABORT T still ends the process."
  (cond (abort (apply exit arguments))
        (*running* (fail (first *running*) "EXIT" "EXIT ended the evaluation. The worker and its state are kept."))
        ((sb-thread:main-thread-p) (apply exit arguments))
        (t (sb-thread:abort-thread))))
