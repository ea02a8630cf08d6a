;;;; JSON, for the wire and for users.

(in-package #:kioku.kernel)

(deftype text () '(simple-array character (*)))

(defconstant +json-depth-limit+ 100
  "Below what the host's parser accepts, with room for the message around a value.")

(define-condition json-error (simple-error) ()
  (:documentation "Signalled for text that is not JSON, and for a value that JSON cannot hold."))

(defun json-error (control &rest arguments)
  "Signal a JSON-ERROR whose message is CONTROL formatted with ARGUMENTS."
  (error 'json-error :format-control control :format-arguments arguments))

(defun json-key (key)
  "Return the object key that KEY stands for: :OLD-TEXT is \"old_text\"."
  (typecase key
    (string key)
    (symbol (substitute #\_ #\- (string-downcase key)))
    (t (princ-to-string key))))

(defun json-object (&rest keys-and-values)
  "Return a JSON object (an EQUAL hash table) of alternating keys and values. The key :OLD-TEXT is \"old_text\"."
  (when (oddp (length keys-and-values))
    (json-error "JSON-OBJECT takes a value after each key."))
  (let ((object (make-hash-table :test 'equal)))
    (loop for (key value) on keys-and-values by #'cddr
          do (setf (gethash (json-key key) object) value))
    object))

(defun json-get (value &rest path)
  "Follow PATH, of keys (strings or keywords) and array indexes, into VALUE: (json-get reply :items 0 :name).
Returns what is there and T, or NIL and NIL if a step is missing."
  (dolist (step path (values value t))
    (multiple-value-bind (next found)
        (cond ((hash-table-p value) (gethash (json-key step) value))
              ((and (typep value '(and sequence (not string))) (integerp step) (< -1 step (length value)))
               (values (elt value step) t)))
      (unless found
        (return (values nil nil)))
      (setf value next))))

(defun line-and-column (text position)
  "Return the line and column of POSITION in TEXT, both from 1."
  (let ((newline (position #\Newline text :end position :from-end t)))
    (values (1+ (count #\Newline text :end position))
            (- position (or newline -1)))))

;;; Parsing. Each function takes the text and a position, and returns a value and the position after it.

(defun json-syntax-error (text position expected)
  (multiple-value-bind (line column) (line-and-column text (min position (length text)))
    (json-error "Invalid JSON at line ~d, column ~d: expected ~a." line column expected)))

(declaim (inline char-at skip-json-space))

(defun char-at (text position)
  (declare (text text) (fixnum position))
  (and (< position (length text)) (schar text position)))

(defun skip-json-space (text position)
  (declare (text text) (fixnum position))
  (loop while (member (char-at text position) '(#\Space #\Newline #\Return #\Tab))
        do (incf position))
  position)

(defun parse-code-unit (text position)
  (let ((end (+ position 4)))
    (unless (and (<= end (length text))
                 (loop for index from position below end always (digit-char-p (char text index) 16)))
      (json-syntax-error text position "four hexadecimal digits"))
    (parse-integer text :start position :end end :radix 16)))

(defun parse-unicode-escape (text position)
  (let* ((high (parse-code-unit text position))
         (low (and (<= #xD800 high #xDBFF)
                   (eql (char-at text (+ position 4)) #\\)
                   (eql (char-at text (+ position 5)) #\u)
                   (parse-code-unit text (+ position 6)))))
    (if (and low (<= #xDC00 low #xDFFF))
        (values (code-char (+ #x10000 (ash (- high #xD800) 10) (- low #xDC00))) (+ position 10))
        (values (code-char (if (<= #xD800 high #xDFFF) #xFFFD high)) (+ position 4)))))

(defun parse-escape (text position)
  (let ((char (char-at text position)))
    (if (eql char #\u)
        (parse-unicode-escape text (1+ position))
        (values (case char
                  (#\n #\Newline) (#\t #\Tab) (#\r #\Return) (#\b #\Backspace) (#\f #\Page)
                  ((#\" #\\ #\/) char)
                  (t (json-syntax-error text position "an escape")))
                (1+ position)))))

(defun closing-quote (text position)
  (declare (text text) (fixnum position))
  (loop (case (char-at text position)
          (#\" (return position))
          (#\\ (incf position 2))
          ((nil) (json-syntax-error text position "a closing quote"))
          (t (incf position)))))

(defun parse-json-string (text position)
  (declare (text text) (fixnum position))
  (let* ((end (closing-quote text position))
         (string (make-string (- end position)))
         (size 0))
    (declare (fixnum end size))
    (loop while (< position end)
          do (let ((char (schar text position)))
               (incf position)
               (when (char= char #\\)
                 (multiple-value-setq (char position) (parse-escape text position)))
               (setf (schar string size) char)
               (incf size)))
    (values (if (= size (length string)) string (subseq string 0 size)) (1+ end))))

(defun parse-digits (text position)
  (declare (text text) (fixnum position))
  (let ((end (or (position-if-not (lambda (char) (char<= #\0 char #\9)) text :start position) (length text))))
    (unless (< 0 (- end position) 4096)
      (json-syntax-error text position "from 1 to 4095 digits"))
    (values (parse-integer text :start position :end end) end)))

(defun scale-to-double (digits exponent)
  "Return DIGITS times ten to the EXPONENT as a double float, or NIL if it is too large for one."
  (cond ((or (zerop digits) (< exponent -9000)) 0d0)
        ((<= exponent 308)
         (let ((exact (* digits (expt 10 exponent))))
           (cond ((> exact most-positive-double-float) nil)
                 ((< exact least-positive-double-float) 0d0)
                 (t (coerce exact 'double-float)))))))

(defun parse-json-number (text start)
  (let ((sign (if (eql (char-at text start) #\-) -1 1))
        (exponent nil))
    (multiple-value-bind (digits position) (parse-digits text (if (= sign 1) start (1+ start)))
      (when (eql (char-at text position) #\.)
        (multiple-value-bind (fraction end) (parse-digits text (1+ position))
          (setf exponent (- (1+ position) end)
                digits (+ (* digits (expt 10 (- exponent))) fraction)
                position end)))
      (when (member (char-at text position) '(#\e #\E))
        (let ((mark (find (char-at text (1+ position)) "+-")))
          (multiple-value-bind (power end) (parse-digits text (+ position (if mark 2 1)))
            (setf exponent (+ (or exponent 0) (if (eql mark #\-) (- power) power))
                  position end))))
      (values (* sign (cond ((not exponent) digits)
                            ((scale-to-double digits exponent))
                            (t (json-syntax-error text start "a number that fits a double float"))))
              position))))

(defun parse-members (text position closer parse-member)
  "Call PARSE-MEMBER at each comma-separated member before CLOSER. Return the position after CLOSER."
  (setf position (skip-json-space text position))
  (if (eql (char-at text position) closer)
      (1+ position)
      (loop (setf position (skip-json-space text (funcall parse-member position)))
            (let ((char (char-at text position)))
              (cond ((eql char closer) (return (1+ position)))
                    ((eql char #\,) (setf position (skip-json-space text (1+ position))))
                    (t (json-syntax-error text position (format nil "a comma or ~c" closer))))))))

(defun parse-json-array (text position depth)
  (let* ((items '())
         (end (parse-members text position #\]
                             (lambda (position)
                               (multiple-value-bind (item end) (parse-json-value text position depth)
                                 (push item items)
                                 end)))))
    (values (coerce (nreverse items) 'simple-vector) end)))

(defun parse-json-object (text position depth)
  (let ((object (make-hash-table :test 'equal)))
    (flet ((parse-member (position)
             (unless (eql (char-at text position) #\")
               (json-syntax-error text position "a key in double quotes"))
             (multiple-value-bind (key end) (parse-json-string text (1+ position))
               (setf end (skip-json-space text end))
               (unless (eql (char-at text end) #\:)
                 (json-syntax-error text end "a colon"))
               (setf (values (gethash key object) end) (parse-json-value text (1+ end) depth))
               end)))
      (values object (parse-members text position #\} #'parse-member)))))

(defun parse-json-value (text position depth)
  (declare (text text) (fixnum position depth))
  (setf position (skip-json-space text position))
  (when (> depth 512)
    (json-syntax-error text position "at most 512 levels of nesting"))
  (flet ((literal (word value)
           (let ((end (+ position (length word))))
             (unless (string= word text :start2 position :end2 (min end (length text)))
               (json-syntax-error text position "a value"))
             (values value end))))
    (case (char-at text position)
      (#\" (parse-json-string text (1+ position)))
      (#\{ (parse-json-object text (1+ position) (1+ depth)))
      (#\[ (parse-json-array text (1+ position) (1+ depth)))
      (#\t (literal "true" t))
      (#\f (literal "false" nil))
      (#\n (literal "null" :null))
      ((#\- #\0 #\1 #\2 #\3 #\4 #\5 #\6 #\7 #\8 #\9) (parse-json-number text position))
      (t (json-syntax-error text position "a value")))))

(defun parse-json (string)
  "Return the value of the JSON in STRING. Objects are EQUAL hash tables with string keys, arrays are vectors,
true is T, false is NIL and null is :NULL. Signals JSON-ERROR with the line and column of a mistake."
  (check-type string string)
  (let* ((text (coerce string 'text))
         (start (if (eql (char-at text 0) (code-char #xFEFF)) 1 0)))
    (multiple-value-bind (value end) (parse-json-value text start 0)
      (setf end (skip-json-space text end))
      (when (< end (length text))
        (json-syntax-error text end "the end of the text"))
      value)))

;;; Writing

(defvar *json-fallback* nil
  "NIL, or a function that gives a string for a value that JSON cannot hold exactly.")

(defun write-json-string (text stream)
  (declare (string text))
  (let ((start 0))
    (write-char #\" stream)
    (dotimes (index (length text))
      (let* ((char (if (typep text 'text) (schar text index) (char text index)))
             (code (char-code char)))
        (when (or (< code 32) (char= char #\") (char= char #\\) (<= #xD800 code #xDFFF))
          (write-string text stream :start start :end index)
          (setf start (1+ index))
          (case char
            (#\Newline (write-string "\\n" stream))
            (#\Tab (write-string "\\t" stream))
            (#\Return (write-string "\\r" stream))
            (#\" (write-string "\\\"" stream))
            (#\\ (write-string "\\\\" stream))
            (t (format stream "\\u~4,'0x" (if (< code 32) code #xFFFD)))))))
    (write-string text stream :start start)
    (write-char #\" stream)))

(defun finite-float-p (value)
  (and (floatp value) (not (sb-ext:float-infinity-p value)) (not (sb-ext:float-nan-p value))))

(defun proper-list-p (value)
  (and (listp value) (ignore-errors (list-length value))))

(defun write-json-members (brackets members write-member stream indent depth)
  (flet ((new-line (depth)
           (when (and indent (plusp (length members)))
             (format stream "~%~va" (* indent depth) ""))))
    (write-char (char brackets 0) stream)
    (let ((first t))
      (map nil (lambda (member)
                 (unless (shiftf first nil)
                   (write-char #\, stream))
                 (new-line (1+ depth))
                 (funcall write-member member))
           members))
    (new-line depth)
    (write-char (char brackets 1) stream)))

(defun write-json (value stream &optional indent (depth 0))
  (when (> depth +json-depth-limit+)
    (json-error "The value is circular, or nested more than ~d deep." +json-depth-limit+))
  (labels ((write-item (item)
             (write-json item stream indent (1+ depth)))
           (write-entry (entry)
             (write-json-string (json-key (car entry)) stream)
             (write-string (if indent ": " ":") stream)
             (write-item (cdr entry))))
    (typecase value
      (string (write-json-string value stream))
      (null (write-string "false" stream))
      ((eql t) (write-string "true" stream))
      ((eql :null) (write-string "null" stream))
      ((integer #.(- (expt 2 53)) #.(expt 2 53)) (format stream "~d" value))
      ((satisfies finite-float-p) (let ((*read-default-float-format* (type-of value)))
                                    (prin1 value stream)))
      (hash-table (write-json-members "{}" (loop for key being the hash-keys of value using (hash-value item)
                                                 collect (cons key item))
                                      #'write-entry stream indent depth))
      ((or vector (satisfies proper-list-p)) (write-json-members "[]" value #'write-item stream indent depth))
      (t (if *json-fallback*
             (write-json-string (funcall *json-fallback* value) stream)
             (write-json-approximation value stream))))))

(defun write-json-approximation (value stream)
  (typecase value
    (integer (format stream "~d" value))
    (ratio (write-json (coerce value 'double-float) stream))
    (symbol (write-json-string (string-downcase value) stream))
    (character (write-json-string (string value) stream))
    (pathname (write-json-string (sb-ext:native-namestring value) stream))
    (t (json-error "JSON cannot hold this ~(~a~). Build objects with JSON-OBJECT, and arrays as vectors or lists."
                   (type-of value)))))

(defun to-json (value &key indent)
  "Return VALUE as JSON text; INDENT is the spaces for each level, or NIL for one line. Hash tables are objects,
vectors and lists are arrays, T is true, :NULL is null and NIL is false (the empty array is #()).
Signals JSON-ERROR for a circular value, or one that JSON cannot hold."
  (with-output-to-string (stream)
    (write-json value stream (if (eq indent t) 2 indent))))
