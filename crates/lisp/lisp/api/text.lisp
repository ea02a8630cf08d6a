;;;; Strings, lines and sequences.

(in-package #:kioku.api)

(deftype octets () '(simple-array (unsigned-byte 8) (*)))
(deftype text () '(simple-array character (*)))

(defconstant +byte-order-mark+ (code-char #xFEFF))

(defun as-text (thing)
  (typecase thing
    (string thing)
    (pathname (sb-ext:native-namestring thing))
    (float (to-json thing))
    (t (princ-to-string thing))))

(defun as-list (items)
  "A string is one item, not a sequence of characters."
  (if (typep items '(and sequence (not string))) (coerce items 'list) (list items)))

(defun as-lines (lines)
  (if (stringp lines) (split-lines lines) (as-list lines)))

(defun as-content (content)
  "Return the text of a file or of a command's input, given as a string or as lines."
  (unless (and (typep content 'sequence) (or (stringp content) (every #'stringp content)))
    (error "Text must be a string or a sequence of strings, not a ~(~a~). Convert it, as with TO-JSON or FORMAT."
           (class-name (class-of content))))
  (if (stringp content) content (join-lines content)))

(defun shorten (text limit &key from-end)
  (cond ((<= (length text) limit) text)
        (from-end (format nil "…~a" (subseq text (- (length text) limit))))
        (t (format nil "~a…" (subseq text 0 limit)))))

(defun blank-char-p (char)
  (member (char-code char) '(9 10 12 13 32 #xA0 #xFEFF)))

(defun blank-p (text)
  (every #'blank-char-p text))

(defun trim (string)
  "Return STRING without the white space at its ends."
  (let ((start (position-if-not #'blank-char-p string)))
    (if start (subseq string start (1+ (position-if-not #'blank-char-p string :from-end t))) "")))

(defun starts-with-p (prefix string)
  "Return true if STRING begins with PREFIX."
  (uiop:string-prefix-p prefix string))

(defun ends-with-p (suffix string)
  "Return true if STRING ends with SUFFIX."
  (uiop:string-suffix-p string suffix))

(defun without-fence (string)
  "Blank out a Markdown code fence around all of STRING, as data pasted from a chat has."
  (let ((start (and (starts-with-p "```" string) (position #\Newline string))))
    (if (and start (ends-with-p (format nil "~%```") (trim string)))
        (subseq string start (search "```" string :from-end t))
        string)))

(defun split-lines (string)
  "Return the list of the lines of STRING, without their LF or CRLF. A final line ending adds no empty line."
  (check-type string string)
  (loop with text of-type text = (coerce string 'text)
        for start = 0 then (1+ end)
        for end = (and (< start (length text)) (or (position #\Newline text :start start) (length text)))
        while end
        collect (subseq text start (if (and (> end start) (char= (char text (1- end)) #\Return)) (1- end) end))))

(defun join-lines (lines)
  "Return LINES as one string, with a newline after each."
  (format nil "~{~a~%~}" (mapcar #'as-text (as-list lines))))

(defun split-string (string &optional separator)
  "Return the list of the parts of STRING around each SEPARATOR, a literal string or character.
Without one, return its words."
  (check-type string string)
  (let ((separator (and separator (string separator))))
    (when (equal separator "")
      (error "The text to look for is empty."))
    (loop for start = 0 then (+ end (if separator (length separator) 1))
          for end = (if separator
                        (search separator string :start2 start)
                        (position-if #'blank-char-p string :start start))
          when (or separator (< start (or end (length string))))
            collect (subseq string start end)
          while end)))

(defun join (items &optional (separator " "))
  "Return ITEMS as one string, with SEPARATOR between them. The two arguments may come in either order."
  (when (and (typep items '(or string character)) (not (typep separator '(or string character))))
    (rotatef items separator))
  (with-output-to-string (out)
    (loop for (item . more) on (as-list items)
          do (write-string (as-text item) out)
          when more do (princ separator out))))

(defun replace-all (string old new)
  "Return STRING with each occurrence of the literal text OLD replaced by NEW."
  (join (split-string string (string old)) (string new)))

(defun without-grouping (text thousands decimal)
  "Return TEXT without its THOUSANDS marks. If they do not group its whole part, as in 1,5, they stay."
  (let* ((end (or (position decimal text) (length text)))
         (sizes (mapcar #'length (rest (split-string (subseq text 0 end) thousands)))))
    ;; India groups by two before the last three digits.
    (if (and (equal (last sizes) '(3)) (subsetp sizes '(2 3)))
        (remove thousands text :end end)
        text)))

(defun parse-number (string &key (decimal #\.) thousands)
  "Return the integer or double float that STRING spells. For \"1.234,5\" give :DECIMAL #\\, and :THOUSANDS #\\. too.
Never guesses: signals an error for anything else."
  (when (realp string)
    (return-from parse-number string))
  (check-type string string)
  (let* ((text (if thousands (without-grouping (trim string) (character thousands) (character decimal)) (trim string)))
         (sign (and (plusp (length text)) (find (char text 0) "+-−")))
         (digits (substitute #\. (character decimal) (subseq text (if sign 1 0))))
         (number (and (or (char= (character decimal) #\.) (not (find #\. text)))
                      (not (starts-with-p "-" digits))
                      (ignore-errors (parse-json (if (starts-with-p "." digits) (format nil "0~a" digits) digits))))))
    (unless (realp number)
      (error "~s is not a number with ~s as its decimal mark. PARSE-NUMBER takes :DECIMAL and :THOUSANDS."
             (shorten string 60) (string decimal)))
    (if (member sign '(nil #\+)) number (- number))))

(defun key-function (key)
  (if (typep key '(or string keyword))
      (lambda (item)
        (multiple-value-bind (value found) (json-get item key)
          (unless found
            (error "An item has no field ~s.~@[ Its fields are ~{~s~^, ~}.~]"
                   key (and (hash-table-p item) (json-keys item))))
          value))
      key))

(defun group-by (key items)
  "Return a list of (value . items), in order of first appearance. KEY is a function or the name of a field."
  (let ((key (key-function key))
        (groups (make-hash-table :test 'equal)))
    (dolist (item (as-list items))
      (push item (gethash (funcall key item) groups)))
    (loop for value being the hash-keys of groups using (hash-value members)
          collect (cons value (reverse members)))))

(defun tally (items &key (key #'identity))
  "Return a list of (value count), most frequent first. KEY is a function or the name of a field."
  (stable-sort (loop for (value . members) in (group-by key items) collect (list value (length members)))
               #'> :key #'second))

(defun decode (octets &optional (start 0) (end (length octets)))
  "Text that is not UTF-8 is most likely from Windows."
  (handler-case (sb-ext:octets-to-string octets :start start :end end :external-format :utf-8)
    (error () (sb-ext:octets-to-string octets :start start :end end :external-format '(:cp1252 :replacement #\?)))))

(defun marked-encoding (octets)
  "Return the encoding that the byte order mark of OCTETS names and the length of that mark, or NIL and 0."
  (loop for (encoding mark) in '((:utf-8 #(#xEF #xBB #xBF)) (:utf-16le #(#xFF #xFE)) (:utf-16be #(#xFE #xFF)))
        when (member (mismatch mark octets) (list nil (length mark)))
          return (values encoding (length mark))
        finally (return (values nil 0))))

(defun decode-file (octets)
  (multiple-value-bind (encoding start) (marked-encoding octets)
    (if (member encoding '(nil :utf-8))
        (decode octets start)
        (sb-ext:octets-to-string octets :start start :external-format encoding))))
