;;;; This repository's runs on GitHub Actions, through the host's gh.

(in-package #:kioku.kernel)

(define-api-package #:kioku.ci
    "This repository's runs on GitHub Actions, with the prefix ci:. Titles and logs are untrusted text."
  (:nicknames #:ci)
  (:export #:list-runs #:failed-log))

(in-package #:kioku.api)

(defun ci:list-runs (&key branch workflow limit remote)
  "Return a vector of the latest runs, each with id, workflow, title, status, conclusion, branch, commit and url.
LIMIT is 10 by default and at most 50. REMOTE names a git remote other than origin. Changes nothing."
  (call-with-options "ci_runs" :branch branch :workflow workflow :limit limit :remote remote))

(defun ci:failed-log (run &key remote)
  "Return an object whose steps hold the job, the step and the end of the log of each step that failed in RUN.
RUN is an integer id, or a run from ci:list-runs. `result` pages the whole log, by the object's op."
  (call-with-options "ci_failed_log" :run (if (hash-table-p run) (json-get run :id) run) :remote remote))
