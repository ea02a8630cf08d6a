;;;; Staged changes, through the host.

(in-package #:kioku.kernel)

(define-api-package #:kioku.stage
    "Try changes without touching the tree, with the prefix stage:. A reference is an answer, or its \"ref\" string."
  (:nicknames #:stage)
  (:shadow #:apply)
  (:export #:observe #:stage #:verify #:compare #:apply #:show #:text #:diff #:references))

(in-package #:kioku.api)

(defun staged-ref (reference)
  (let ((ref (if (hash-table-p reference) (json-get reference :ref) reference)))
    (unless (stringp ref)
      (error "This is not a reference. Give what stage:observe, stage:stage or stage:verify returned, or its ref."))
    ref))

(defun one-or-many (items)
  (if (typep items '(or string pathname hash-table)) (vector items) (coerce items 'vector)))

(defun staged-change (change)
  (case (and (consp change) (first change))
    (:write (destructuring-bind (path content) (rest change)
              (json-object :kind "write" :path path :content (as-content content))))
    (:edit (destructuring-bind (path old new &key all) (rest change)
             (json-object :kind "edit" :path path :old-text old :new-text new :all (and all t))))
    (:delete (destructuring-bind (path) (rest change)
               (json-object :kind "delete" :path path)))
    (t (error "Give a list of changes, each (:write path content), (:edit path old new) or (:delete path)."))))

(defun staged-check (check default-tests default-timeout)
  (destructuring-bind (command &key (tests default-tests) (timeout default-timeout) directory)
      (if (listp check) check (list check))
    (json-object :command command :tests (and tests t) :timeout-s (or timeout :null) :directory (or directory :null))))

(defun stage:observe (paths &key globs)
  "Capture PATHS, which need not exist, and the files that GLOBS match. Each is a string or a list. Name all that a
change will touch or depends on. Returns an object with ref and the counts files and absent. Changes nothing."
  (call-host "stage_observe" :paths (one-or-many paths) :globs (one-or-many globs)))

(defun stage:stage (capture changes &key label)
  "Freeze CHANGES to the files of CAPTURE as a candidate. Each is (:write path content), (:edit path old new :all t)
or (:delete path), and sees those before it. Returns an object with ref, files, added and removed. Changes nothing."
  (call-with-options "stage_candidate" :capture (staged-ref capture) :changes (map 'vector #'staged-change changes)
                                       :label label))

(defun stage:verify (candidate checks &key tests timeout share)
  "Run CHECKS, a bash command or a list, on a scratch copy of the workspace with CANDIDATE applied. With TESTS, a check
passes only if a test is seen to pass. A check may be (command :tests t :timeout seconds :directory path). SHARE lists
paths to link to instead of copying. Returns an object with ref, passed and checks."
  (call-host "stage_verify"
             :candidate (staged-ref candidate) :share (one-or-many share)
             :checks (map 'vector (lambda (check) (staged-check check tests timeout)) (one-or-many checks))))

(defun stage:compare (&rest candidates)
  "Return a vector with a row for each of CANDIDATES, which may come as one list: its size, verified, the checks of its
latest result, and stale if what it observed has changed."
  (call-host "stage_compare"
             :candidates (map 'vector #'staged-ref (loop for some in candidates
                                                         append (coerce (one-or-many some) 'list)))))

(defun stage:apply (candidate &key require-verified)
  "Make CANDIDATE's change now, as one undoable operation. Returns its receipt, whose verified is true only if the
latest result of this very candidate passed. Signals HOST-ERROR if anything that was observed has changed."
  (let ((receipt (call-host "stage_apply" :candidate (staged-ref candidate)
                                          :require-verified (and require-verified t))))
    (unless (equal (json-get receipt :state) "SUCCEEDED")
      (signal-refusal receipt))
    receipt))

(defun stage:show (reference &key paths)
  "Return again the object for REFERENCE. With PATHS it lists all the paths of a capture or a candidate."
  (call-host "stage_show" :ref (staged-ref reference) :paths (and paths t)))

(defun stage:text (reference path)
  "Return the text of PATH in REFERENCE, a capture or a candidate, or NIL if it is absent there."
  (call-host "stage_text" :ref (staged-ref reference) :path path))

(defun stage:diff (candidate)
  "Return CANDIDATE's change to its capture as a unified diff."
  (call-host "stage_diff" :candidate (staged-ref candidate)))

(defun stage:references (&key limit)
  "Return a vector of your newest LIMIT (50) references in this workspace, each with ref, of (its parent) and label."
  (call-with-options "stage_references" :limit limit))
