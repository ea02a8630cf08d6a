;;;; The workspace, through the host.

(in-package #:kioku.api)

(defun call-with-options (name &rest arguments)
  "Like CALL-HOST, but an argument that is NIL is not sent."
  (apply #'call-host name (loop for (key value) on arguments by #'cddr when value append (list key value))))

(defun signal-refusal (receipt)
  "An effect that a person or a conflict stopped comes back as a receipt, which a loop would pass over unseen."
  (error 'host-error :code (or (json-get receipt :error :code) "DENIED")
                     :message (or (json-get receipt :error :message) (json-get receipt :message)
                                  (format nil "Operation ~a is ~a." (json-get receipt :op) (json-get receipt :state)))
                     :hint (json-get receipt :error :hint)))

(defun change-file (name path &rest arguments)
  (check-type path (or string pathname))
  (let ((receipt (apply #'call-host name :path path arguments)))
    (when (and (hash-table-p receipt) (not (equal (json-get receipt :state) "SUCCEEDED")))
      (signal-refusal receipt))
    (map nil (lambda (note) (warn "~a" note)) (json-get receipt :notes))
    path))

(defun read-file (path)
  "Return the whole text of PATH, of at most 64 MiB, decoded from UTF-8, UTF-16 or Windows-1252.
PATH may also come from INPUT-PATH or SCRATCH-PATH. Signals HOST-ERROR if it is missing, binary or hidden."
  (check-type path (or string pathname))
  (cond ((in-scratch-p path) (scratch-read path))
        ((input-copy-p path) (read-local-file path))
        (t (call-host "read_text" :path path))))

(defun read-lines (path)
  "Return the list of the lines of PATH, without their endings."
  (split-lines (read-file path)))

(defun parse-file (path parse &rest options)
  "Call PARSE on the text of PATH, and name PATH in its complaints."
  (let ((text (read-file path)))
    (handler-case (apply parse text options)
      (simple-error (error)
        (error (type-of error) :format-control "~a: ~a" :format-arguments (list (as-text path) error))))))

(defun write-file (path content)
  "Create or replace PATH now, with CONTENT, a string or a sequence of lines. A file keeps its encoding and line
endings. Returns PATH. Signals HOST-ERROR if it is refused, or has changed since you read it."
  (if (in-scratch-p path)
      (scratch-write path content)
      (change-file "write" path :content (as-content content))))

(defun write-lines (path lines)
  "Like WRITE-FILE, with a newline after each of LINES."
  (write-file path (join-lines lines)))

(defun append-file (path content)
  "Add CONTENT, a string or a sequence of lines, to the end of PATH, which is created if need be. Lines start on a
line of their own, and end as the file's do. Returns PATH."
  (let* ((old (if (file-exists-p path) (read-file path) ""))
         (new (as-content content))
         (lf (string #\Newline))
         (crlf (format nil "~c~%" #\Return)))
    (unless (or (stringp content) (equal new "") (equal old "") (ends-with-p lf old))
      (setf new (concatenate 'string lf new)))
    (when (eql (search crlf old :from-end t) (1- (or (position #\Newline old :from-end t) 0)))
      (setf new (replace-all (replace-all new crlf lf) lf crlf)))
    (write-file path (concatenate 'string old new))))

(defun edit-file (path old new &key all)
  "Replace the literal text OLD by NEW in PATH now. Returns PATH.
Signals HOST-ERROR unless OLD occurs exactly once, or with ALL at least once."
  (change-file "edit" path :old-text old :new-text new :all (and all t)))

(defun remove-file (path)
  "Delete the file PATH now. Returns PATH. (DELETE-FILE is Common Lisp's, and sees only the scratch folder.)"
  (change-file "remove" path))

(defun size-or-nil (path)
  (check-type path (or string pathname))
  (if (or (in-scratch-p path) (input-copy-p path))
      (and (entry-kind (as-text path)) (sb-posix:stat-size (sb-posix:lstat (as-text path))))
      (json-get (call-host "file_info" :path path) :size)))

(defun file-exists-p (path)
  "Return true if PATH is a file or a folder."
  (and (size-or-nil path) t))

(defun file-size (path)
  "Return the size of PATH in bytes, or NIL if there is no such file."
  (values (size-or-nil path)))

(defun find-in-files (&rest arguments)
  (let* ((found (apply #'call-with-options "find_files" arguments))
         (unreadable (or (json-get found :unreadable) 0)))
    (when (plusp unreadable)
      (warn "~d files or folders could not be read, and are left out." unreadable))
    (coerce (json-get found :hits) 'list)))

(defun glob (pattern &key directory limit)
  "Return the sorted list of the files that match PATTERN, such as \"src/**/*.{ts,tsx}\". One with no slash matches
names at any depth. Ignored files are left out, unless DIRECTORY names their folder."
  (find-in-files :glob pattern :path directory :limit limit))

(defun search-files (pattern &key glob directory (path directory) ignore-case limit)
  "Return a list of (path line text) for the lines that match the regex PATTERN (ripgrep's syntax), in path order.
PATH or DIRECTORY is where to look. A text over 500 bytes is cut to the part around its match.
LIMIT stops after so many; without it, more than 100,000 signals HOST-ERROR."
  (check-type pattern string)
  (mapcar #'as-list (find-in-files :pattern pattern :glob glob :path path :ignore-case (and ignore-case t) :limit limit)))

(defun match-path (match)
  "Return the path of a MATCH from SEARCH-FILES or SCRATCH-GREP."
  (elt match 0))

(defun match-line (match)
  "Return the line number of MATCH, from 1."
  (elt match 1))

(defun match-text (match)
  "Return the text of the line of MATCH."
  (elt match 2))
