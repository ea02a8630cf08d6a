;;;; The packages for commands, files and data, and the one that implements them.

(in-package #:kioku.kernel)

(define-api-package #:kioku.process
    "Commands, in the same sandbox as `exec`. A list is a program and its arguments; a string is bash."
  (:export #:run #:shell #:python
           #:run-output #:shell-output #:python-output #:run-lines #:shell-lines
           #:result-ok? #:result-ok-p #:result-code #:result-stdout #:result-stderr #:result-output
           #:command-failed #:command-failed-result #:shell-quote
           #:start-job #:collect-job #:cancel-job #:job-running-p #:list-jobs))

(define-api-package #:kioku.files
    "The workspace, which OPEN cannot reach. Paths are strings, relative to the channel's directory."
  (:use #:kioku.runtime)
  (:export #:read-file #:read-lines #:write-file #:write-lines #:append-file #:edit-file #:remove-file
           #:file-exists-p #:file-size #:glob #:search-files #:match-path #:match-line #:match-text
           #:propose-write #:propose-delete))

(define-api-package #:kioku.scratch
    "The worker's private folder, for files too large for the heap."
  (:export #:scratch-path #:scratch-read #:scratch-write #:scratch-glob #:scratch-head #:scratch-tail
           #:scratch-count #:scratch-grep #:scratch-copy #:scratch-delete #:do-scratch-lines #:scratch-error))

(define-api-package #:kioku.data
    "JSON, JSON Lines, CSV, text and regular expressions. Takes lists or vectors, and returns lists."
  (:use #:kioku.json)
  (:export #:parse-json #:to-json #:json-object #:json-get #:json-error #:json-keys #:read-json #:write-json
           #:parse-jsonl #:to-jsonl #:read-jsonl #:write-jsonl
           #:parse-csv #:to-csv #:read-csv #:write-csv #:csv-error
           #:split-lines #:join-lines #:grep-lines #:split-string #:join #:trim #:replace-all
           #:starts-with-p #:ends-with-p #:parse-number #:tally #:group-by
           #:regex-match #:regex-match-all #:regex-find-all #:regex-replace #:regex-replace-all #:regex-split
           #:regex-quote #:regex-error))

(defpackage #:kioku.api
  (:use #:common-lisp #:kioku.runtime #:kioku.process #:kioku.files #:kioku.scratch #:kioku.data)
  (:documentation "Implements the API packages that the kernel does not. Not part of the API."))
