;;;; The scratch folder. The worker works on it directly, so its own sandbox bounds whatever a name leads to.

(in-package #:kioku.api)

(defconstant +block-bytes+ 65536)
(defconstant +line-limit+ (* 8 1024 1024))
(defconstant +file-limit+ (* 64 1024 1024))
(defconstant +hit-limit+ 100000)

(define-condition scratch-error (simple-error) ()
  (:documentation "Signalled for a scratch name that is absolute, has .. or a link in it, or names no file."))

(defun refuse-scratch (control &rest arguments)
  (error 'scratch-error :format-control control :format-arguments arguments))

;;; Names

(defun scratch-root ()
  (as-text (scratch-directory)))

(defun in-scratch-p (path)
  (and (pathnamep path) (starts-with-p (scratch-root) (as-text path))))

(defun entry-kind (native)
  "Return what is at the path NATIVE, following no link, or NIL."
  (let ((mode (handler-case (sb-posix:stat-mode (sb-posix:lstat native))
                (sb-posix:syscall-error () nil))))
    (cond ((not mode) nil)
          ((sb-posix:s-isreg mode) :file)
          ((sb-posix:s-isdir mode) :directory)
          (t :other))))

(defun name-parts (name)
  (check-type name (or string pathname))
  (let* ((text (subseq (as-text name) (if (in-scratch-p name) (length (scratch-root)) 0)))
         (parts (remove-if (lambda (part) (member part '("" ".") :test #'string=)) (split-string text "/"))))
    (when (or (null parts) (starts-with-p "/" text) (member ".." parts :test #'string=) (find (code-char 0) text))
      (refuse-scratch "~s is not a scratch name. Give a relative one with no \"..\", such as \"out/a.txt\"." text))
    parts))

(defun scratch-path (name)
  "Return the pathname of the scratch file NAME, which need not exist. OPEN takes it, and so do READ-FILE, READ-CSV
and the like. A command that has it among its arguments or in its text may use the scratch folder."
  (let ((native (string-right-trim "/" (scratch-root))))
    (dolist (part (name-parts name) (sb-ext:parse-native-namestring native))
      (setf native (format nil "~a/~a" native part))
      (when (eq (entry-kind native) :other)
        (refuse-scratch "~s is a link or a special file, which scratch functions refuse." part)))))

(defun existing-file (name)
  (let ((path (scratch-path name)))
    (unless (eq (entry-kind (as-text path)) :file)
      (refuse-scratch "There is no scratch file ~s. SCRATCH-GLOB lists them; READ-FILE reads the workspace."
                      (as-text name)))
    path))

(defun writable-file (name)
  (let ((path (scratch-path name)))
    (when (eq (entry-kind (as-text path)) :directory)
      (refuse-scratch "~s is a folder. Name a file in it." (as-text name)))
    (ensure-directories-exist path)))

(defun entry-names (native)
  (let ((directory (sb-posix:opendir native)))
    (unwind-protect (loop for entry = (sb-posix:readdir directory)
                          until (sb-alien:null-alien entry)
                          unless (member (sb-posix:dirent-name entry) '("." "..") :test #'string=)
                            collect (sb-posix:dirent-name entry))
      (sb-posix:closedir directory))))

(defun files-under (prefix)
  (loop for entry in (entry-names (concatenate 'string (scratch-root) prefix))
        for name = (concatenate 'string prefix entry)
        nconc (case (entry-kind (concatenate 'string (scratch-root) name))
                (:file (list name))
                (:directory (files-under (format nil "~a/" name))))))

(defun glob-regex (glob)
  (flet ((translate (token)
           (cond ((string= token "**/") "(?:.*/)?")
                 ((string= token "**") ".*")
                 ((string= token "*") "[^/]*")
                 ((string= token "?") "[^/]")
                 ((= (length token) 1) (regex-quote token))
                 ((starts-with-p "[" token) (replace-all token "[!" "[^"))
                 (t (format nil "(?:~{~a~^|~})"
                            (mapcar #'glob-regex (split-string (subseq token 1 (1- (length token))) ",")))))))
    (regex-replace-all "(?s)\\*\\*/?|\\[[^\\]]+\\]|\\{[^{}]*\\}|." glob #'translate)))

(defun scratch-glob (&optional (pattern "*"))
  "Return the sorted list of the scratch files that match PATTERN. One with no slash matches names at any depth."
  (let ((glob (join (name-parts pattern) "/")))
    (grep-lines (format nil "(?s)~:[(?:^|/)~;^~]~a\\z" (find #\/ pattern) (glob-regex glob))
                (sort (files-under "") #'string<))))

;;; Whole files

(defun make-octets (size)
  (make-array size :element-type '(unsigned-byte 8)))

(defun read-local-file (path)
  (with-open-file (in path :element-type '(unsigned-byte 8))
    (when (> (file-length in) +file-limit+)
      (refuse-scratch "~a is over the limit of 64 MiB for one string. Stream it with DO-SCRATCH-LINES or SCRATCH-GREP."
                      (file-namestring path)))
    (let ((octets (make-octets (file-length in))))
      (read-sequence octets in)
      (decode-file octets))))

(defun scratch-read (name)
  "Return the text of the scratch file NAME, of at most 64 MiB."
  (read-local-file (existing-file name)))

(defun scratch-write (name content &key append)
  "Write CONTENT, a string or a sequence of lines, to the scratch file NAME, making its folders. Returns NAME."
  (let ((text (as-content content)))
    (with-open-file (out (writable-file name) :direction :output :external-format :utf-8
                                              :if-exists (if append :append :supersede) :if-does-not-exist :create)
      (write-string text out)))
  name)

(defun input-copy-p (path)
  "A worker sees nothing outside its scratch folder but its inputs and the system's own files."
  (and (pathnamep path) (uiop:absolute-pathname-p path) (not (in-scratch-p path))
       (eq (entry-kind (as-text path)) :file)))

(defun scratch-copy (from to)
  "Copy the scratch file FROM, or the pathname that INPUT-PATH gave, to the scratch file TO. Returns TO."
  (let ((source (if (input-copy-p from) from (existing-file from)))
        (target (writable-file to)))
    (unless (equal source target)
      (with-open-file (in source :element-type '(unsigned-byte 8))
        (with-open-file (out target :element-type '(unsigned-byte 8) :direction :output :if-exists :supersede)
          (uiop:copy-stream-to-stream in out :element-type '(unsigned-byte 8) :buffer-size +block-bytes+)))))
  to)

(defun scratch-delete (name &key recursive)
  "Delete the scratch file NAME, or with RECURSIVE a folder and all in it. Returns true if there was one."
  (let ((native (as-text (scratch-path name))))
    (case (entry-kind native)
      (:file (sb-posix:unlink native) t)
      (:directory (unless recursive
                    (refuse-scratch "~s is a folder. Add :RECURSIVE T to delete it with all in it." (as-text name)))
       (sb-ext:delete-directory (sb-ext:parse-native-namestring (format nil "~a/" native)) :recursive t)
       t))))

;;; Streaming

(defun call-with-text-bytes (name function)
  "Call FUNCTION with a byte stream on the scratch file NAME, placed after any byte order mark."
  (with-open-file (in (existing-file name) :element-type '(unsigned-byte 8))
    (let ((head (make-octets 3)))
      (read-sequence head in)
      (multiple-value-bind (encoding start) (marked-encoding head)
        (unless (member encoding '(nil :utf-8))
          (refuse-scratch "~s is UTF-16. Convert it first: (scratch-write name (scratch-read name))." (as-text name)))
        (file-position in start)))
    (funcall function in)))

(defun check-line-length (bytes)
  (when (>= bytes +line-limit+)
    (refuse-scratch "A line is over the limit of 8 MiB. Use a command with :LOCATION :SCRATCH.")))

(defun map-stream-lines (function in)
  (let ((buffer (make-octets +block-bytes+))
        (start 0)
        (end 0))
    (declare (type octets buffer) (fixnum start end))
    (flet ((emit (stop)
             (funcall function (decode buffer start (if (and (> stop start) (= (aref buffer (1- stop)) 13))
                                                        (1- stop)
                                                        stop))))
           (refill ()
             (let ((kept (- end start)))
               (check-line-length kept)
               (setf buffer (replace (if (= kept (length buffer)) (make-octets (* 2 kept)) buffer) buffer
                                     :start2 start :end2 end)
                     start 0
                     end (read-sequence buffer in :start kept))
               (> end kept))))
      (loop for newline = (loop for index from start below end when (= (aref buffer index) 10) return index)
            do (cond (newline (emit newline) (setf start (1+ newline)))
                     ((not (refill)) (return (when (< start end) (emit end)))))))))

(defun map-scratch-lines (function name)
  (call-with-text-bytes name (lambda (in) (map-stream-lines function in)))
  nil)

(defmacro do-scratch-lines ((variable name) &body body)
  "Run BODY with VARIABLE bound to each line of the scratch file NAME, holding one at a time. RETURN stops it."
  `(block nil
     (map-scratch-lines (lambda (,variable) (declare (ignorable ,variable)) ,@body) ,name)))

(defun scratch-head (name &optional (count 10))
  "Return a list of the first COUNT lines of the scratch file NAME."
  (check-type count (integer 0))
  (let ((lines '()))
    (do-scratch-lines (line name)
      (when (plusp count)
        (push line lines))
      (unless (plusp (decf count))
        (return)))
    (nreverse lines)))

(defun start-of-last-lines (in count)
  (let ((first (file-position in))
        (line-end (file-length in))
        (buffer (make-octets +block-bytes+)))
    ;; The last byte belongs to the last line, whether or not it is a newline.
    (loop for end = (1- (file-length in)) then start
          for start = (max first (- end +block-bytes+))
          while (< start end)
          do (file-position in start)
             (read-sequence buffer in :end (- end start))
             (loop for index from (- end start 1) downto 0
                   when (= (aref buffer index) 10)
                     do (setf line-end (+ start index))
                        (when (zerop (decf count))
                          (return-from start-of-last-lines (1+ line-end))))
             (check-line-length (- line-end start 1)))
    first))

(defun scratch-tail (name &optional (count 10))
  "Return a list of the last COUNT lines of the scratch file NAME."
  (check-type count (integer 0))
  (let ((lines '()))
    (call-with-text-bytes name (lambda (in)
                                 (when (plusp count)
                                   (file-position in (start-of-last-lines in count))
                                   (map-stream-lines (lambda (line) (push line lines)) in))))
    (nreverse lines)))

(defun scratch-count (name)
  "Return the number of lines in the scratch file NAME, and its size in bytes."
  (call-with-text-bytes
   name (lambda (in)
          (loop with buffer of-type octets = (make-octets +block-bytes+)
                with last = 10
                for end of-type fixnum = (read-sequence buffer in)
                until (zerop end)
                sum (loop for index below end count (= (aref buffer index) 10)) into newlines
                do (setf last (aref buffer (1- end)))
                finally (return (values (if (= last 10) newlines (1+ newlines)) (file-length in)))))))

(defun map-line-batches (function name)
  "Call FUNCTION with lists of the lines of NAME, so that the host's regex engine is not called for each line."
  (let ((batch '()) (size 0))
    (do-scratch-lines (line name)
      (push line batch)
      (when (> (incf size (1+ (length line))) +block-bytes+)
        (funcall function (nreverse (shiftf batch '())))
        (setf size 0)))
    (funcall function (nreverse batch))))

(defun scratch-grep (pattern name &key ignore-case limit)
  "Return a list of (name line text) for the lines of the scratch file NAME that match the regex PATTERN.
LIMIT stops after so many; without it, more than 100,000 is an error."
  (check-type limit (or null (integer 1)))
  (let ((hits '()) (count 0) (number 0))
    (flet ((search-batch (lines)
             (loop for line in lines
                   for matches in (matches-in-each (with-case pattern ignore-case) lines)
                   do (incf number)
                   when matches
                     do (push (list (as-text name) number line) hits)
                        (cond ((eql (incf count) limit) (return-from scratch-grep (nreverse hits)))
                              ((and (not limit) (> count +hit-limit+))
                               (refuse-scratch "The limit of ~:d matches is passed. Give a :LIMIT."
                                               +hit-limit+))))))
      (map-line-batches #'search-batch name))
    (nreverse hits)))
