;;;; Typed questions to the user's decision back end, and the finite judge.

(in-package #:kioku.kernel)

(define-api-package #:kioku.decisions
    "Typed questions to a classifier, and a solver over finite domains, with the prefix decisions:."
  (:nicknames #:decisions)
  (:export #:choice #:yes-no #:score #:ask #:ask-each #:answer #:classify #:pick-restart #:judge))

(in-package #:kioku.api)

(defun decision-question (type name instructions &rest fields)
  (apply #'json-object :type type :name (kioku.kernel::json-key name) :instructions instructions fields))

(defun decision-option (option)
  (destructuring-bind (value &optional description)
      (if (and (consp option) (stringp (rest option))) (list (first option) (rest option)) (as-list option))
    (json-object :value (princ-to-string (shared-name value)) :description (or description :null))))

(defun decisions:choice (name instructions options &key (unsure "unsure"))
  "Return a question that picks one of OPTIONS, each a name or (name description).
The option named UNSURE means \"cannot tell\", and is added if it is not among them."
  (let ((options (map 'list #'decision-option options))
        (unsure (shared-name unsure)))
    (unless (find unsure options :key (lambda (option) (json-get option :value)) :test #'equal)
      (setf options (append options (list (decision-option (list unsure "Cannot tell"))))))
    (decision-question "choice" name instructions :options options :unsure unsure)))

(defun decisions:yes-no (name instructions &key yes no)
  "Return a question whose answer is the chance of yes, from 0 to 1. YES and NO may describe the two cases."
  (decision-question "noul" name instructions :yes (or yes :null) :no (or no :null)))

(defun decisions:score (name instructions levels)
  "Return a question whose answer is the expected level, where the first of the descriptions LEVELS is 0."
  (decision-question "score" name instructions :levels (coerce levels 'vector)))

(defun decisions:ask (state questions)
  "Ask one question or a list of them about STATE, a string, an object or a vector. Returns an object with answers,
backend, model and verified; read it with decisions:answer. Signals HOST-ERROR, with the code DECISION_UNSUPPORTED
if the user has selected no back end."
  (call-host "decision_ask" :state state :questions (coerce (as-list questions) 'vector)))

(defun decisions:ask-each (states questions)
  "Return a vector of what decisions:ask gives for each of up to 1,000 STATES, asking four at a time.
A state that fails gets an object with error, and the others go on."
  (call-host "decision_ask_each" :states (coerce (as-list states) 'vector)
                                 :questions (coerce (as-list questions) 'vector)))

(defun decisions:answer (result name)
  "Return the option or the number that RESULT gives for the question NAME.
After an abstention or an error, return NIL and the reason or the error's code."
  (let ((answer (json-get result :answers name)))
    (cond ((json-get result :error) (values nil (json-get result :error :code)))
          ((not answer) (error "No question was named ~s." name))
          ((json-get answer :reason) (values nil (json-get answer :reason)))
          (t (values (json-get answer (json-get answer :type)) nil)))))

(defun decisions:classify (items instructions options)
  "Return a vector with one of OPTIONS, as a string, for each of ITEMS, or NIL where there is no answer.
The second value is a vector of the reasons for those. OPTIONS are as for decisions:choice."
  (let ((results (decisions:ask-each items (decisions:choice :class instructions options))))
    (values (map 'vector (lambda (result) (decisions:answer result :class)) results)
            (map 'vector (lambda (result) (nth-value 1 (decisions:answer result :class))) results))))

(defun decisions:pick-restart (&key goal)
  "Suggest a restart for your paused evaluation, from its error and the text GOAL. Returns an object with op and
restart, for lisp_resume, or with op and the reason for abstaining. Resumes nothing. Signals HOST-ERROR."
  (let ((picked (call-with-options "decision_restart" :goal goal)))
    (multiple-value-bind (restart reason) (decisions:answer (json-get picked :decided) :restart)
      (json-object :op (json-get picked :op) (if restart :restart :reason) (or restart reason)))))

;;; The finite judge

(defun judge-term (term)
  (if (typep term '(and symbol (not keyword) (not boolean)))
      (json-object :var (kioku.kernel::json-key term))
      (judge-value term)))

(defun judge-value (value)
  (if (typep value 'boolean) value (shared-name value)))

(defun judge-expression (form)
  (let ((operator (and (typep form '(cons symbol list)) (string-downcase (first form)))))
    (flet ((is (count &rest names)
             (and (member operator names :test #'equal) (or (not count) (= count (length (rest form)))))))
      (json-object operator
                   (cond ((is 2 "eq" "ne" "lt") (map 'vector #'judge-term (rest form)))
                         ((is 1 "not") (judge-expression (second form)))
                         ((or (is 2 "implies") (is nil "and" "or")) (map 'vector #'judge-expression (rest form)))
                         (t (error "~s is not (eq A B), (ne A B), (lt A B), (and P ...), (or P ...), (not P) or ~
                                    (implies P Q)." form)))))))

(defun decisions:judge (variables constraints claim &key max-steps)
  "Say whether CLAIM follows from the list CONSTRAINTS: (decisions:judge '((x 1 2 3)) '((lt x 3)) '(ne x 3)).
VARIABLES lists (name value ...). The operators are eq, ne, lt, and, or, not and implies; a symbol in them is a variable,
and a keyword a string. Returns an object whose verdict is entailed, refuted, undetermined, inconsistent or
resource_limit, with a witness and a counterexample where they exist. Needs no back end."
  (let ((domains (json-object)))
    (dolist (variable (as-list variables))
      (destructuring-bind (name &rest values) (as-list variable)
        (when (json-get domains name)
          (error "The variable ~a is declared twice." name))
        (setf (gethash (kioku.kernel::json-key name) domains) (map 'vector #'judge-value values))))
    (call-host "decision_judge"
               :problem (json-object :variables domains :constraints (map 'vector #'judge-expression constraints)
                                     :claim (judge-expression claim) :max-steps (or max-steps :null)))))
