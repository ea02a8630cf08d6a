;;;; The tools of the user's MCP servers. A worker holds no list of them: the host has it, and checks each call.

(in-package #:kioku.kernel)

(define-api-package #:kioku.mcp
    "The user's MCP servers. Each tool is a function (mcp:SERVER/TOOL :key value); describe \"mcp:\" to list them."
  (:nicknames #:mcp)
  (:export #:call #:tools))

(in-package #:kioku.api)

(defun mcp:call (name &rest arguments)
  "Call the MCP tool NAME, \"SERVER/TOOL\", with keyword ARGUMENTS or with one object. Return its text, and as a second
value an object with op, content and structured. Signals HOST-ERROR if it fails or is refused."
  (let* ((object (if (and (hash-table-p (first arguments)) (null (rest arguments)))
                     (first arguments)
                     (apply #'json-object arguments)))
         (result (call-host "mcp" :tool name :arguments object)))
    (cond ((equal (json-get result :state) "SUCCEEDED") (values (json-get result :output) result))
          ((and (equal (json-get result :state) "FAILED") (json-get result :output))
           (error 'host-error :code "FUNCTION_FAILED" :message (json-get result :output)))
          (t (signal-refusal result)))))

(defun mcp:tools (&optional query)
  "Return a vector of the MCP tools, each with name, original_name, description, schema and read_only. QUERY is words,
\"SERVER/\" or \"SERVER/TOOL\". A server that is slow or down is left out, unless QUERY names it."
  (call-with-options "mcp_tools" :query query))

(defun define-mcp-functions (source)
  "Define each mcp:SERVER/TOOL that SOURCE mentions, so that it can be read."
  (flet ((name-char-p (char) (or (alphanumericp char) (find char "-_./"))))
    (loop for colon = (position #\: source) then (position #\: source :start (1+ colon))
          while colon
          when (and (>= colon 3) (string-equal "mcp" source :start2 (- colon 3) :end2 colon))
            do (let ((name (subseq source (1+ colon) (position-if-not #'name-char-p source :start (1+ colon)))))
                 (when (find #\/ name)
                   (sb-ext:without-package-locks
                     (let ((symbol (intern (string-upcase name) '#:kioku.mcp)))
                       (export symbol '#:kioku.mcp)
                       (unless (fboundp symbol)
                         (setf (fdefinition symbol)
                               (lambda (&rest arguments) (apply #'mcp:call (string-downcase name) arguments)))))))))))

(setf kioku.kernel::*before-reading* #'define-mcp-functions)
