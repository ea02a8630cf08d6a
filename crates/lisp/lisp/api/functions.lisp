;;;; Shared functions: asking the host for them, and running one in its disposable worker.

(in-package #:kioku.kernel)

(define-api-package #:kioku.functions
    "Pure functions that every agent of this repository can call, with the prefix functions:."
  (:nicknames #:functions)
  (:shadow #:list)
  (:export #:publish #:list #:show #:call))

(in-package #:kioku.api)

(defun shared-name (name)
  (if (symbolp name) (string-downcase name) name))

(defun saved-source (names)
  "Return the source of the saved definitions called NAMES, in that order."
  (let ((saved (coerce (saved-definitions) 'list)))
    (flet ((sources (name)
             (or (loop for definition in saved
                       when (equalp (json-get definition :name) (shared-name name))
                         collect (json-get definition :source))
                 (error "There is no saved definition of ~a. Define it at top level first, or give :source as a string."
                        name))))
      (format nil "~{~a~^~%~%~}" (mapcan #'sources names)))))

(defun shared-schema (schema keyword)
  (typecase schema
    (null (error "Give ~(~s~): a JSON Schema, as text or as an object." keyword))
    (string (parse-json schema))
    (t schema)))

(defun shared-example (example)
  (typecase example
    (hash-table example)
    ((cons t (cons t null)) (json-object :input (first example) :output (second example)))
    (t (error "Give :examples as a list of (input output)."))))

(defun functions:publish (name &key description source input-schema output-schema examples replaces)
  "Share a function of one JSON value as NAME, once its 1 to 32 EXAMPLES, each (input output), hold and the user
approves. SOURCE is text whose last form gives the function, or a list of names of your definitions that ends with it;
the default is NAME's. Each schema is JSON Schema, as text or an object. REPLACES is the current revision, unless NAME
is new. Returns an object with revision. Signals HOST-ERROR if it is not published."
  (let ((receipt (call-with-options "function_publish"
                                    :name (shared-name name) :description description :replaces replaces
                                    :source (if (stringp source) source (saved-source (as-list (or source name))))
                                    :input-schema (shared-schema input-schema :input-schema)
                                    :output-schema (shared-schema output-schema :output-schema)
                                    :examples (map 'vector #'shared-example examples))))
    (unless (equal (json-get receipt :state) "SUCCEEDED")
      (signal-refusal receipt))
    receipt))

(defun functions:list ()
  "Return a vector of the shared functions, each with name, revision, enabled, author, description and its schemas."
  (call-host "function_list"))

(defun functions:show (name &key revision)
  "Return an object for the current revision of NAME, or for REVISION, with its source and examples."
  (call-with-options "function_show" :name (shared-name name) :revision revision))

(defun functions:call (name input &key timeout)
  "Return what the shared function NAME gives for INPUT, and the revision that ran. Both pass as JSON. It runs in a
worker of its own for at most TIMEOUT (30) seconds, and changes nothing. Signals HOST-ERROR if it fails."
  (let ((answer (call-host "function_call" :name (shared-name name) :input input :timeout-s (or timeout :null))))
    (values (gethash "output" answer) (gethash "revision" answer))))

(defun run-shared (source input limit)
  "The one evaluation of a disposable worker. Return as JSON text what the function of SOURCE gives for the JSON INPUT.
The text is cut just past LIMIT characters, which is enough for the host to refuse it."
  (let* ((kioku.kernel::*host-calls-refused* "A shared function cannot call the host. Pass what it needs as its input.")
         (value (parse-json input))
         (function (kioku.kernel::run-source (first kioku.kernel::*running*) source)))
    (unless (or (functionp function) (and (symbolp function) (fboundp function)))
      (error "The last form of the source must give a function of one argument, as DEFUN and LAMBDA do."))
    (let ((text (to-json (funcall function value))))
      (subseq text 0 (min (length text) (1+ limit))))))
