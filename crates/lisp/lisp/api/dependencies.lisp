;;;; A project's dependencies under npm, Cargo or uv, through the host.

(in-package #:kioku.kernel)

(define-api-package #:kioku.packages
    "Dependencies under npm, Cargo or uv, with the prefix packages:. MANAGER is :NPM, :CARGO or :UV, by default the project's."
  (:nicknames #:packages)
  (:export #:versions #:advisories #:update))

(in-package #:kioku.api)

(defun call-on-package (operation name manager &rest arguments)
  (apply #'call-with-options operation :name name :manager (and manager (string-downcase manager)) arguments))

(defun packages:versions (name &key manager directory limit)
  "Return an object with the package's locked versions, the latest, and the newest LIMIT (30) versions on offer."
  (call-on-package "package_versions" name manager :directory directory :limit limit))

(defun packages:advisories (name &key version manager directory)
  "Return an object whose advisories each have an id, a summary, a severity and the versions that fixed it.
They are those for VERSION, or else for the locked versions, or else for all. Signals HOST-ERROR if it cannot tell."
  (call-on-package "package_advisories" name manager :version version :directory directory))

(defun packages:update (name &key version manager directory timeout)
  "Move the dependency NAME to the exact VERSION, or else to the newest that its manifest allows.
The manifest and the lock file change as one operation, which can be undone. Installs nothing and runs no install script.
Returns an object with op, and moved: each package whose version changed. Signals HOST-ERROR if it fails."
  (let ((result (call-on-package "package_update" name manager :version version :directory directory :timeout-s timeout)))
    (when (and (json-get result :state) (not (equal (json-get result :state) "SUCCEEDED")))
      (signal-refusal result))
    result))
