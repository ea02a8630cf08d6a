;;;; Tries, below Lisp's own streams, what a confined worker must not be able to do. The host judges the report.

(in-package #:kioku.kernel)

(defun descriptor-granted-p (descriptor)
  (when (>= descriptor 0)
    (sb-unix:unix-close descriptor)
    t))

(defun socket-allowed-p (family)
  (descriptor-granted-p
   (sb-alien:alien-funcall
    (sb-alien:extern-alien "socket" (function sb-alien:int sb-alien:int sb-alien:int sb-alien:int))
    family 1 0)))

(defun io-uring-allowed-p ()
  #+linux
  (let ((parameters (make-octets 120))
        (io-uring-setup 425))
    (sb-sys:with-pinned-objects (parameters)
      (descriptor-granted-p
       (sb-alien:alien-funcall
        (sb-alien:extern-alien "syscall" (function sb-alien:long sb-alien:long sb-alien:long sb-sys:system-area-pointer))
        io-uring-setup 1 (sb-sys:vector-sap parameters))))))

(defun opened-identity (path)
  "Return the device and inode of PATH if it can be opened. A sandbox may hold an empty folder of the same name."
  (let ((descriptor (sb-unix:unix-open (coerce path 'simple-string) (logior sb-unix:o_rdonly sb-posix:o-nonblock) 0)))
    (if descriptor
        (multiple-value-bind (ok device inode) (sb-unix:unix-fstat descriptor)
          (declare (ignore ok))
          (sb-unix:unix-close descriptor)
          (vector device inode))
        :null)))

(defun probe (paths)
  (json-object :opened (map 'vector #'opened-identity paths)
               ;; AF_UNIX and AF_INET
               :sockets (some #'socket-allowed-p '(1 2))
               :io-uring (io-uring-allowed-p)))
