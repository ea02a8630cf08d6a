;;;; The API packages that the kernel itself implements.

(in-package #:kioku.kernel)

(define-api-package #:kioku.json
    "JSON. An object is a hash table, an array a vector, true T, false NIL and null :NULL."
  (:export #:parse-json #:to-json #:json-object #:json-get #:json-error))

(define-api-package #:kioku.runtime
    "The worker: host calls, inputs, references, saved definitions, loops that can resume."
  (:export #:call-host #:host-error #:host-error-code #:host-error-message #:host-error-hint
           #:propose-write #:propose-delete
           #:input-path #:scratch-directory #:reference
           #:saved-definitions #:restore-definitions #:forget-definition
           #:do-items #:retry #:skip))

(eval-when (:compile-toplevel :load-toplevel :execute)
  (use-package '(#:kioku.json #:kioku.runtime) '#:kioku.kernel))
