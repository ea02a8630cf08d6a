;;;; JSON files and JSON Lines.

(in-package #:kioku.api)

(defun json-keys (object)
  "Return the list of the keys of OBJECT, in the order in which they were added."
  (loop for key being the hash-keys of object collect key))

(defvar *tables-printing* '())

;; A list of rows or results is shown as Lisp prints it, and #<HASH-TABLE :COUNT 3> would say nothing.
(defmethod print-object :around ((table hash-table) stream)
  (if (or *print-readably* (zerop (hash-table-count table))
          (member table *tables-printing*) (> (length *tables-printing*) 8))
      (call-next-method)
      (let ((*tables-printing* (cons table *tables-printing*)))
        (write-string "#<table" stream)
        (loop for key being the hash-keys of table using (hash-value value)
              for index from 0
              when (eql index *print-length*) do (return (write-string " ..." stream))
              do (format stream " ~s ~s" key value))
        (write-string ">" stream))))

(defun read-json (path)
  "Return the value of the JSON file PATH, as PARSE-JSON gives it."
  (parse-file path #'parse-json))

(defun write-json (path value &key (indent 2))
  "Write VALUE to PATH as JSON, with its keys in order and a final newline. Returns PATH."
  (write-lines path (to-json value :indent indent)))

(defun parse-jsonl (string)
  "Return a list of the JSON values on the lines of STRING, passing over blank lines.
Signals JSON-ERROR with the line and column of a mistake."
  (loop for line in (split-lines (without-fence (if (find #\Newline string)
                                                    string
                                                    (substitute #\Newline #\Return string))))
        for number from 1
        unless (blank-p line)
          collect (handler-case (parse-json line)
                    (json-error (error)
                      (json-error "~a Each line must be one whole JSON value, and this one is: ~a"
                                  (replace-all (princ-to-string error) "line 1," (format nil "line ~d," number))
                                  (shorten line 200))))))

(defun to-jsonl (values)
  "Return VALUES as JSON Lines text."
  (join-lines (mapcar #'to-json (as-list values))))

(defun read-jsonl (path)
  "Return a list of the values in the JSON Lines file PATH."
  (parse-file path #'parse-jsonl))

(defun write-jsonl (path values)
  "Write VALUES to PATH as JSON Lines. Returns PATH."
  (write-file path (to-jsonl values)))
