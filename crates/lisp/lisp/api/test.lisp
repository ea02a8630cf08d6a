;;;; Tests and the project's own checks, through the host.

(in-package #:kioku.kernel)

(define-api-package #:kioku.test
    "Tests and checks, with the prefix test:. A result's outcome is passed, failed or unknown."
  (:nicknames #:test)
  (:export #:run #:verify #:read-report #:passed-p))

(in-package #:kioku.api)

(defun run-check (operation &rest arguments)
  (let ((result (apply #'call-with-options operation arguments)))
    (when (equal (json-get result :state) "NOT_APPLIED")
      (signal-refusal result))
    result))

(defun test:run (&key file name runner directory location timeout)
  "Run the tests in FILE, a file or a folder, whose names hold the plain text NAME. Without either, run all.
Returns an object with outcome (unknown if no test ran), command, exit_code and tests, which has the counts and up to
eight failures with test_at and assertion_at. RUNNER is :CARGO, :NEXTEST, :PYTEST, :NODE, :VITEST, :JEST or :GO, by
default the project's. DIRECTORY, LOCATION and TIMEOUT are as for RUN. Signals HOST-ERROR if it is refused."
  (run-check "test_run" :file file :name name :runner (and runner (string-downcase runner))
                        :directory directory :location location :timeout-s timeout))

(defun test:verify (kind &key from directory location timeout dry-run)
  "Run the project's own :TYPECHECK, :TEST, :LINT, :BUILD or :PACKAGE command, and return a result like test:run's.
It is the first found in \"package.json\", \"Makefile\", \"Cargo.toml\", \"pyproject.toml\" and \"go.mod\", or in the
one that FROM names. With DRY-RUN, only return the command. DIRECTORY, LOCATION and TIMEOUT are as for RUN."
  (run-check "test_verify" :kind (string-downcase kind) :from from :dry-run (and dry-run t)
                           :directory directory :location location :timeout-s timeout))

(defun test:read-report (&key file text)
  "Return the outcome and tests of the JUnit XML, TAP or runner's output in FILE or in the string TEXT. Runs nothing."
  (call-with-options "test_report" :path (and (stringp file) file)
                                   :text (if (typep file '(or null string)) text (read-file file))))

(defun test:passed-p (result)
  "Return true if the outcome of RESULT is passed."
  (equal (json-get result :outcome) "passed"))
