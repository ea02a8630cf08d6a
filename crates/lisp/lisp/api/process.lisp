;;;; Commands and jobs, which the host runs.

(in-package #:kioku.api)

;;; Results

(defun result-field (result key)
  (unless (hash-table-p result)
    (error "~a is not the result of a command. RUN, SHELL, PYTHON and COLLECT-JOB return one."
           (shorten (prin1-to-string result) 60)))
  (values (json-get result key)))

(defun result-ok? (result)
  "Return true if the command of RESULT ran to its end with exit code 0."
  (equal (result-field result :state) "SUCCEEDED"))

(defun result-ok-p (result)
  "The same as RESULT-OK?."
  (result-ok? result))

(defun result-code (result)
  "Return the exit code of RESULT, 128 + N if signal N ended it, or NIL while it runs."
  (let ((signal (result-field result :signal)))
    (or (result-field result :exit-code) (and signal (+ 128 signal)))))

(defun result-stdout (result)
  "Return the standard output of RESULT."
  (or (result-field result :stdout) (result-field result :output) ""))

(defun result-stderr (result)
  "Return the standard error of RESULT."
  (or (result-field result :stderr) ""))

(defun result-output (result)
  "Return the standard output of RESULT followed by its standard error."
  (concatenate 'string (result-stdout result) (result-stderr result)))

(defun report-failure (failure stream)
  (with-slots (command result) failure
    (format stream "`~a` " (shorten command 200))
    (if (json-get result :truncated)
        (format stream "printed more than the limit of 8 MiB. Send its output to a SCRATCH-PATH.")
        (let ((output (trim (result-output result))))
          (format stream "~:[ended with code ~a~;timed out~*~] (op ~a).~:[~%~a~;~]"
                  (json-get result :timed-out) (result-code result) (json-get result :op)
                  (string= output "") (shorten output 1500 :from-end t))))))

(define-condition command-failed (error)
  ((command :initarg :command)
   (result :initarg :result :reader command-failed-result))
  (:report report-failure)
  (:documentation "Signalled by RUN-OUTPUT and the like when a command fails. Offers the restarts RETRY and USE-VALUE."))

(setf (documentation 'command-failed-result 'function) "Return the whole result of the command of a COMMAND-FAILED.")

;;; Running

(defun shell-quote (word)
  "Return WORD quoted so that a shell takes it as one literal word."
  (format nil "'~a'" (replace-all (as-text word) "'" "'\\''")))

(defun command-words (command)
  (if (typep command '(and sequence (not string)))
      (mapcan #'command-words (as-list command))
      (list (as-text command))))

(defun split-arguments (command arguments)
  "Return the command, a string or a list of words, and the options. Words may also follow COMMAND one by one."
  (let* ((options (member-if #'keywordp arguments))
         (words (ldiff arguments options)))
    (values (if (and (stringp command) (null words)) command (command-words (cons command words)))
            (if (evenp (length options))
                options
                (error "The option ~s has no value." (first (last options)))))))

(defun environment-object (env)
  (let ((object (json-object)))
    (flet ((add (name value)
             (setf (gethash (string name) object) (as-text value))))
      (cond ((hash-table-p env) (maphash #'add env))
            ((consp (first env)) (loop for (name . value) in env do (add name (if (consp value) (first value) value))))
            (t (loop for (name value) on env by #'cddr do (add name value)))))
    object))

(defun check-options (options extra)
  (let ((known (append '(:directory :input :timeout :env :location :writes :escalate) extra)))
    (loop for key in options by #'cddr
          unless (member key known)
            do (error "~s is not an option here. The options are ~{~s~^ ~}." key known))))

(defun submit (command options &key background extra)
  (check-options options extra)
  (destructuring-bind (&key directory input timeout env location writes escalate notify &allow-other-keys) options
    (let ((result (call-with-options "run_command"
                                     (if (stringp command) :command :argv)
                                     (if (stringp command) command (coerce command 'vector))
                                     :directory directory :location location :timeout-s timeout
                                     :input (and input (as-content input)) :env (and env (environment-object env))
                                     :writes (and writes (as-list writes)) :escalate escalate
                                     :background background :notify (and notify t))))
      (when (equal (json-get result :state) "NOT_APPLIED")
        (signal-refusal result))
      result)))

(defun run (command &rest options)
  "Run COMMAND, a list of a program and its arguments, with no shell: (run (list \"git\" \"log\" path)).
Returns an object with \"exit_code\", \"stdout\" and \"stderr\", also if it fails: see RESULT-OK? and RESULT-CODE.
OPTIONS are :DIRECTORY, :INPUT (a string or lines), :TIMEOUT (seconds; by default the evaluation's),
:ENV (an alist), :LOCATION :SCRATCH (run in the scratch folder), and :WRITES and :ESCALATE as for `exec`.
Signals HOST-ERROR if it is refused or cannot start."
  (multiple-value-call #'submit (split-arguments command options)))

(defun shell (script &rest options)
  "Run the string SCRIPT with bash. Takes the options of RUN and returns a result like it."
  (check-type script string)
  (submit script options))

(defun python-command (code options)
  (check-type code string)
  (command-words (list "python3" "-c" code (getf options :args))))

(defun python (code &rest options)
  "Run the string CODE with python3. Takes :ARGS, for sys.argv, and the options of RUN, and returns a result like it."
  (submit (python-command code options) options :extra '(:args)))

(defun checked-output (command options &rest extra)
  (loop (let ((result (submit command options :extra (cons :ok-codes extra))))
          (when (and (not (json-get result :truncated))
                     (or (result-ok? result)
                         (and (not (json-get result :timed-out))
                              (find (result-code result) (as-list (getf options :ok-codes))))))
            (return (result-stdout result)))
          (restart-case (error 'command-failed :command (join command) :result result)
            (retry ()
              :report "Run the command again.")
            (use-value (output)
              :report "Go on as if the command had printed a string."
              (return output))))))

(defun run-output (command &rest options)
  "Like RUN, but return only standard output, and signal COMMAND-FAILED if the command fails.
:OK-CODES '(1) accepts more exit codes, as grep and diff need."
  (multiple-value-call #'checked-output (split-arguments command options)))

(defun shell-output (script &rest options)
  "Like RUN-OUTPUT, for the bash SCRIPT."
  (check-type script string)
  (checked-output script options))

(defun python-output (code &rest options)
  "Like RUN-OUTPUT, for the Python CODE."
  (checked-output (python-command code options) options :args))

(defun run-lines (command &rest options)
  "Like RUN-OUTPUT, but return a list of lines."
  (split-lines (apply #'run-output command options)))

(defun shell-lines (script &rest options)
  "Like SHELL-OUTPUT, but return a list of lines."
  (split-lines (apply #'shell-output script options)))

;;; Jobs

(defun start-job (command &rest options)
  "Start COMMAND, a list or a bash string, and return the job's ID at once. The job outlives the evaluation.
Takes the options of RUN, and :NOTIFY T for a message when it ends. Signals HOST-ERROR if four are running."
  (multiple-value-bind (command options) (split-arguments command options)
    (values (json-get (submit command options :background t :extra '(:notify)) :op))))

(defun job-id (job)
  (if (hash-table-p job) (json-get job :op) job))

(defun collect-job (job &key timeout)
  "Wait for JOB to end and return its result, as RUN does. After TIMEOUT seconds, return its output so far, with
the \"state\" RUNNING; the job goes on."
  (call-with-options "collect_job" :op (job-id job) :wait-s timeout))

(defun cancel-job (job)
  "End JOB and all its processes, and return its result."
  (call-host "collect_job" :op (job-id job) :stop t))

(defun list-jobs ()
  "Return a list of your running jobs, as objects with their \"op\" and \"command\". Each can stand for its job."
  (map 'list (lambda (job) (json-object :op (json-get job :op) :command (json-get job :command)))
       (json-get (call-host "result") :jobs)))

(defun job-running-p (job)
  "Return true until JOB has ended."
  (and (find (job-id job) (list-jobs) :key #'job-id :test #'starts-with-p) t))
