;;;; Regular expressions: cl-ppcre where the image has it, and otherwise the host's engine.

(in-package #:kioku.api)

(define-condition regex-error (simple-error) ()
  (:documentation "Signalled for a pattern that is not a regular expression."))

(defun bad-pattern (pattern cause)
  (error 'regex-error :format-control "~s is not a usable regular expression: ~a~%~
                                       In a Lisp string each backslash is doubled, as in \"\\\\d+\\\\(\"."
                      :format-arguments (list (shorten pattern 200) cause)))

;;; A match is a list of spans, the whole and then each group. A span is (start end), or NIL for an unused group.

(defvar *last-scanner* (cons nil nil)
  "A pattern and its scanner, as a loop tends to use one pattern throughout.")

(defun ppcre-symbol (name)
  (find-symbol (string name) '#:cl-ppcre))

(defun ppcre-scanner (pattern)
  (let ((last *last-scanner*))
    (if (equal (car last) pattern)
        (cdr last)
        (progv (list (ppcre-symbol '#:*allow-named-registers*)) '(t)
          (cdr (setf *last-scanner*
                     (cons (copy-seq pattern)
                           (handler-case (funcall (ppcre-symbol '#:create-scanner) pattern)
                             (error (error) (bad-pattern pattern error))))))))))

(defun ppcre-matches (scanner string all)
  (let ((text (coerce string 'text))
        (position 0))
    (loop for (start end starts ends) = (multiple-value-list (funcall (ppcre-symbol '#:scan) scanner text
                                                                      :start position :real-start-pos 0))
          while start
          collect (cons (list start end) (map 'list (lambda (start end) (and start (list start end))) starts ends))
          do (setf position (if (= start end) (1+ end) end))
          while (and all (<= position (length text))))))

(defun host-matches (pattern texts all)
  (labels ((lists (value) (and (vectorp value) (map 'list (lambda (item) (if (integerp item) item (lists item))) value))))
    (lists (handler-bind ((host-error (lambda (error)
                                        (when (equal (host-error-code error) "INVALID_ARGUMENT")
                                          (bad-pattern pattern (host-error-message error))))))
             (call-host "match_regex" :pattern pattern :texts (coerce texts 'vector) :all all)))))

(defun matches-in-each (pattern texts &optional all)
  "Return a list of matches for each of TEXTS: its first, or with ALL every one."
  (check-type pattern string)
  (dolist (text texts)
    (check-type text string))
  (if (find-package '#:cl-ppcre)
      (let ((scanner (ppcre-scanner pattern)))
        (mapcar (lambda (text) (ppcre-matches scanner text all)) texts))
      (host-matches pattern texts all)))

(defun matches-in (pattern string &optional all)
  (first (matches-in-each pattern (list string) all)))

(defun match-strings (match string)
  (mapcar (lambda (span) (and span (apply #'subseq string span))) match))

(defun group-text (strings group)
  (unless (< -1 group (length strings))
    (error "There is no group ~d: the pattern has ~d." group (1- (length strings))))
  (nth group strings))

(defun regex-match (pattern string)
  "Return the first match of PATTERN in STRING as a list of its text and that of each group, or NIL.
The syntax is Perl's: (?i) ignores case, and (?m) makes ^ and $ match at each line. Signals REGEX-ERROR."
  (match-strings (first (matches-in pattern string)) string))

(defun regex-match-all (pattern string)
  "Return a list of all matches of PATTERN in STRING, each as REGEX-MATCH gives it."
  (mapcar (lambda (match) (match-strings match string)) (matches-in pattern string t)))

(defun regex-find-all (pattern string &key (group 0))
  "Return a list of the text of each match of PATTERN in STRING, or of its group numbered GROUP."
  (mapcar (lambda (strings) (group-text strings group)) (regex-match-all pattern string)))

(defun expand-template (template strings)
  (with-output-to-string (out)
    (loop with index = 0
          while (< index (length template))
          do (let* ((char (char template index))
                    (next (and (char= char #\\) (< (1+ index) (length template))
                               (find (char template (1+ index)) "0123456789&\\"))))
               (case next
                 ((nil #\\) (write-char char out))
                 (t (write-string (or (group-text strings (or (digit-char-p next) 0)) "") out)))
               (incf index (if next 2 1))))))

(defun replace-matches (matches string replacement)
  (let ((position 0))
    (values (with-output-to-string (out)
              (dolist (match matches)
                (destructuring-bind (start end) (first match)
                  (write-string string out :start (shiftf position end) :end start))
                (let ((strings (match-strings match string)))
                  (write-string (if (stringp replacement)
                                    (expand-template replacement strings)
                                    (as-text (apply replacement strings)))
                                out)))
              (write-string string out :start position))
            (length matches))))

(defun regex-replace (pattern string replacement)
  "Like REGEX-REPLACE-ALL, for the first match only."
  (replace-matches (matches-in pattern string) string replacement))

(defun regex-replace-all (pattern string replacement)
  "Return STRING with each match of PATTERN replaced, and how many there were. REPLACEMENT is a string, in which
\"\\\\1\" is a group and \"\\\\&\" the match, or a function of the match's text and that of each group."
  (replace-matches (matches-in pattern string t) string replacement))

(defun regex-split (pattern string)
  "Return the list of the parts of STRING between the matches of PATTERN."
  (let ((position 0))
    (nconc (loop for ((start end)) in (matches-in pattern string t)
                 unless (and (= start end) (member start (list position (length string))))
                   collect (subseq string (shiftf position end) start))
           (list (subseq string position)))))

(defun regex-quote (string)
  "Return a pattern that matches exactly STRING."
  (with-output-to-string (out)
    (loop for char across string
          when (find char "\\.+*?()|[]{}^$#&-~") do (write-char #\\ out)
          do (write-char char out))))

(defun with-case (pattern ignore-case)
  (if ignore-case (format nil "(?i)~a" pattern) pattern))

(defun grep-lines (pattern lines &key ignore-case invert)
  "Return the list of the LINES that match the regex PATTERN, or with INVERT that do not. LINES may be one string."
  (loop with lines = (as-lines lines)
        for line in lines
        for matches in (matches-in-each (with-case pattern ignore-case) lines)
        when (if invert (not matches) matches) collect line))
