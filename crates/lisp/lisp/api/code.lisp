;;;; Questions about source code, through the host.

(in-package #:kioku.kernel)

(define-api-package #:kioku.code
    "Source code, with the prefix code:. SNAPSHOT is what code:open gave, or a path. Answers have a status."
  (:nicknames #:code)
  (:shadow #:open)
  (:export #:capabilities #:open #:with-snapshot #:outline #:enclosing #:query #:span #:semantic #:release))

(in-package #:kioku.api)

(defun ask-about (snapshot operation &rest arguments)
  "A snapshot that could not be opened is the answer to every question about it."
  (check-type snapshot (or hash-table string pathname))
  (let ((target (if (hash-table-p snapshot) (json-get snapshot :handle) snapshot)))
    (cond (target
           (let ((answer (apply #'call-with-options operation :snapshot target arguments)))
             ;; The host has forgotten a handle that has ended.
             (when (and (hash-table-p snapshot) (not (json-get answer :version)))
               (dolist (key '("path" "version"))
                 (setf (gethash key answer) (gethash key snapshot))))
             answer))
          ((member (json-get snapshot :status) '(nil "ok" "partial") :test #'equal)
           (error "This object is not a snapshot. Give what code:open returned, or a path."))
          (t snapshot))))

(defun code:capabilities ()
  "Return an object with the languages that have a grammar, the kinds of query, and the limits in force."
  (call-host "code_capabilities"))

(defun code:open (path)
  "Return a snapshot of the text file PATH, with status, path, version, language and range. It lasts until this
evaluation ends. Each answer's status is ok, partial, unsupported, unavailable, stale (the file has changed), cancelled,
timeout or limit_exceeded, and all but ok come with a message."
  (check-type path (or string pathname))
  (call-host "code_open" :path path))

(defun code:release (snapshot)
  "Free SNAPSHOT before the evaluation ends. Later answers about it are stale."
  (check-type snapshot hash-table)
  (ask-about snapshot "code_release"))

(defmacro code:with-snapshot ((variable path) &body body)
  "Run BODY with VARIABLE bound to a snapshot of PATH, which is then released. Returns the values of BODY."
  (let ((snapshot (gensym "SNAPSHOT")))
    `(let ((,snapshot (code:open ,path)))
       (unwind-protect (let ((,variable ,snapshot)) ,@body)
         ;; An evaluation that is being stopped may not call the host, which frees its snapshots anyway.
         (handler-case (code:release ,snapshot) (host-error ()))))))

(defun code:outline (snapshot &key offset)
  "Return an answer whose items are the declarations of SNAPSHOT, less fields and local ones. Each has kind, name,
container, depth, preview, range and name_range. If there are more, next_offset is the OFFSET for them."
  (ask-about snapshot "code_outline" :offset offset))

(defun code:query (snapshot kind &key name offset)
  "Return an answer whose items are the :DECLARATIONS, :CALLS or :IMPORTS of SNAPSHOT, as for code:outline.
With NAME, only those of that name. Names are matched as they are spelled, and not resolved."
  (ask-about snapshot "code_query" :kind (string-downcase kind) :name name :offset offset))

(defun code:enclosing (snapshot line character)
  "Return an answer whose items are the declarations around a position, innermost first, and whose node is the
smallest syntax node there. LINE and CHARACTER count from 0, and CHARACTER in UTF-16 units."
  (ask-about snapshot "code_enclosing" :line line :character character))

(defun code:span (snapshot range)
  "Return an answer with the text of RANGE, which is an item, a range, or (line character end-line end-character).
The end is not included. If the text is cut, rest is the range that is left."
  (check-type range (or hash-table (cons t (cons t (cons t (cons t null))))))
  (flet ((at (position) (json-object :line (first position) :character (second position))))
    (ask-about snapshot "code_span" :range (if (listp range)
                                               (json-object :start (at range) :end (at (cddr range)))
                                               (or (json-get range :range) range)))))

(defun code:semantic (snapshot kind &key line character)
  "Ask the language server of SNAPSHOT, starting it if need be. KIND :DEFINITION, :REFERENCES or :IMPLEMENTATION gives
locations, :HOVER text and :COMPLETION completions, at LINE and CHARACTER (from 0, in UTF-16 units). :DIAGNOSTICS needs
no position and gives diagnostics; the file is clean only if there are none and the status is ok."
  (ask-about snapshot "code_semantic" :kind (string-downcase kind) :line line :character character))
