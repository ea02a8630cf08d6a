;;;; CSV as spreadsheets save it. A record here is (line . fields).

(in-package #:kioku.api)

(defconstant +sniffed-lines+ 50)

(defparameter *delimiters* '(#\Tab #\; #\, #\|)
  "The first wins a tie. A comma is likelier than a semicolon to be part of a field, as in a number.")

(define-condition csv-error (simple-error) ()
  (:documentation "Signalled, with its line, for CSV that cannot be read without guessing."))

(defun refuse-csv (control &rest arguments)
  (error 'csv-error :format-control control :format-arguments arguments))

;;; Records

(defun plain-text (string)
  "Return STRING with LF for each line ending, and without a byte order mark or DOS's closing Ctrl-Z."
  (let ((text (string-trim (list +byte-order-mark+ (code-char 26)) string)))
    (coerce (if (find #\Return text)
                (substitute #\Newline #\Return (replace-all text (format nil "~c~%" #\Return) #\Newline))
                text)
            'text)))

(defun field-end (text start delimiter)
  (declare (text text) (fixnum start) (character delimiter))
  (loop for index from start below (length text)
        when (or (char= (char text index) delimiter) (char= (char text index) #\Newline)) return index
        finally (return (length text))))

(defun closing-quote (text start)
  (declare (text text))
  (loop for quote = (position #\" text :start start)
        while (and quote (< (1+ quote) (length text)) (char= (char text (1+ quote)) #\"))
        do (setf start (+ quote 2))
        finally (return quote)))

(defun read-field (text start delimiter line)
  "Return the field at START, and the position of the delimiter or line ending after it."
  (declare (text text) (fixnum start))
  (let* ((plain-end (field-end text start delimiter))
         (open (position #\Space text :start start :end plain-end :test #'char/=)))
    (if (and open (char= (char text open) #\"))
        (let* ((close (closing-quote text (1+ open)))
               (end (and close (field-end text (1+ close) delimiter))))
          (cond ((and close (blank-p (subseq text (1+ close) end)))
                 (values (replace-all (subseq text (1+ open) close) "\"\"" "\"") end))
                ;; The quotes are part of the text, as in: "Dune" by Herbert.
                ((eql end plain-end) (values (subseq text start end) end))
                (t (refuse-csv "The quote that opens a field on line ~d is not closed at the end of a field. ~
                                A quote inside a quoted field is written twice." line))))
        (values (subseq text start plain-end) plain-end))))

(defun read-records (text start delimiter)
  "Return the records of TEXT from START that are not blank."
  (let ((line (1+ (count #\Newline text :end start))) (records '()))
    (loop while (< start (length text))
          do (let ((record (list line)))
               (loop (multiple-value-bind (field end) (read-field text start delimiter line)
                       (push field record)
                       (incf line (count #\Newline field))
                       (setf start (1+ end))
                       (when (or (= end (length text)) (char= (char text end) #\Newline))
                         (return))))
               (incf line)
               (setf record (nreverse record))
               (unless (every #'blank-p (rest record))
                 (push record records))))
    (nreverse records)))

;;; Layout

(defun declared-delimiter (text start)
  "Return the delimiter that a line such as sep=; at START declares, and the start of the next line."
  (let* ((end (field-end text start #\Newline))
         (line (string-left-trim "\"" (subseq text start (min end (+ start 8))))))
    (when (and (> (length line) 4) (string-equal "sep=" line :end2 4))
      (values (char line 4) (min (1+ end) (length text))))))

(defun used-width (record)
  (1+ (position-if-not #'blank-p (rest record) :from-end t)))

(defun delimiters-by-line (text start)
  "Return, for each of the first lines that are not blank, the possible delimiters that are outside its quotes."
  (let ((lines '()) (found '()) (field-start t) (blank t))
    (loop for index = start then (1+ index)
          for char = (if (< index (length text)) (char text index) #\Newline)
          while (and (<= index (length text)) (not (nth +sniffed-lines+ lines)))
          do (cond ((char= char #\Newline)
                    (unless blank
                      (push found lines))
                    (setf found '() field-start t blank t))
                   ((member char *delimiters*) (push char found) (setf field-start t))
                   ((char/= char #\Space)
                    (when (and field-start (char= char #\"))
                      (setf index (or (closing-quote text (1+ index)) index)))
                    (setf field-start nil blank nil))))
    (nreverse lines)))

(defun delimiter-score (delimiter lines)
  "Return how many of LINES have DELIMITER equally often, or 0 if it does not make a table of them."
  (let* ((counts (mapcar (lambda (line) (count delimiter line)) lines))
         (table (member-if #'plusp counts)))
    ;; In a single column a stray delimiter turns up on few lines; in a table it is in the header and most rows.
    (if (and table (or (eq table counts) (> (* 2 (count-if #'plusp table)) (max 2 (length table)))))
        (second (first (tally (remove 0 table))))
        0)))

(defun sniff-delimiter (text start)
  (let ((lines (delimiters-by-line text start)) (best #\,) (best-score 0))
    (dolist (delimiter *delimiters* best)
      (let ((score (delimiter-score delimiter lines)))
        (when (> score best-score)
          (setf best delimiter best-score score))))))

(defun without-titles (records)
  "Drop, with a warning, leading records that fill only their first cell, above a table of several columns."
  (let ((table (member 1 records :key #'used-width :test #'<)))
    (cond ((or (eq table records) (not (rest table))
               (< (* 2 (count 1 records :key #'used-width :test #'<)) (min (length records) (1+ (length table)))))
           records)
          (t (warn "The CSV header is taken from line ~d, and ~s above it as a title. :SKIP N says otherwise."
                   (first (first table)) (shorten (second (first records)) 40))
             table))))

(defun without-padding (records)
  "A header such as `a, b` shows that the space after each delimiter is no part of a field."
  (let ((later-names (rest (rest (first records)))))
    (if (and later-names (every (lambda (name) (starts-with-p " " name)) later-names))
        (loop for (line . fields) in records
              collect (cons line (mapcar (lambda (field) (string-left-trim " " field)) fields)))
        records)))

(defun column-names (header rows)
  "Return a distinct name for each column. One that has neither a name nor a value gets NIL."
  (let ((names '()))
    (loop for cell in (rest header)
          for index from 1
          for stem = (if (blank-p cell) (format nil "column_~d" index) (trim cell))
          do (push (and (or (not (blank-p cell)) (notevery (lambda (row) (blank-p (or (nth index row) ""))) rows))
                        (loop for rank from 1
                              for name = (if (= rank 1) stem (format nil "~a_~d" stem rank))
                              unless (member name names :test #'equal) return name))
                   names))
    (nreverse names)))

(defun row-object (names record)
  (when (> (used-width record) (length names))
    (refuse-csv "Line ~d has ~d fields but the header has ~d. Quote a field that holds the delimiter, or give ~
                 :DELIMITER, :SKIP or :HEADER NIL." (first record) (used-width record) (length names)))
  (let ((object (json-object))
        (fields (rest record)))
    (dolist (name names object)
      (let ((field (or (pop fields) "")))
        (when name
          (setf (gethash name object) field))))))

(defun parse-csv (string &key (header t) delimiter skip)
  "Return a list of the rows of STRING, and the column names. Each row is an object keyed by the header, or with
:HEADER NIL a list. Fields stay strings: see PARSE-NUMBER. The DELIMITER (comma, semicolon, tab or bar) is detected,
and blank rows and titles are passed over; SKIP drops exactly so many lines instead. Signals CSV-ERROR."
  (check-type string string)
  (let ((text (plain-text (without-fence string)))
        (start 0))
    (loop repeat (or skip 0)
          do (setf start (min (length text) (1+ (field-end text start #\Newline)))))
    (multiple-value-bind (declared after) (declared-delimiter text start)
      (let ((records (read-records text (or after start)
                                   (character (or delimiter declared (sniff-delimiter text start))))))
        (if (and header records)
            (destructuring-bind (first . rows) (without-padding (if skip records (without-titles records)))
              (let ((names (column-names first rows)))
                (when (some (lambda (cell name) (and name (blank-p cell))) (cddr first) (rest names))
                  (warn "A column has values but no name on line ~d. If the header is further down, give :SKIP."
                        (first first)))
                (values (mapcar (lambda (row) (row-object names row)) rows) (remove nil names))))
            (values (mapcar #'rest records) '()))))))

(defun read-csv (path &rest options &key header delimiter skip)
  "Return the rows and the column names of the CSV file PATH, as PARSE-CSV gives them."
  (declare (ignore header delimiter skip))
  (apply #'parse-file path #'parse-csv options))

;;; Writing

(defun csv-field (value delimiter)
  (let ((text (typecase value
                ((member nil :null) "")
                ((or string pathname symbol character) (if (eq value t) "true" (as-text value)))
                (t (to-json value)))))
    ;; Any delimiter that a reader might detect is quoted, not only the one in use.
    (if (find-if (lambda (char) (member char (list* delimiter #\" #\Newline #\Return *delimiters*))) text)
        (format nil "\"~a\"" (replace-all text "\"" "\"\""))
        text)))

(defun to-csv (rows &key header (delimiter #\,))
  "Return ROWS, which are objects or sequences of fields, as CSV text. HEADER names the columns, in order;
for objects it defaults to all their keys."
  (let* ((rows (as-list rows))
         (delimiter (character delimiter))
         (columns (if (member header '(nil t))
                      (mapcar #'first (group-by #'identity (mapcan #'json-keys (remove-if-not #'hash-table-p rows))))
                      (json-keys (apply #'json-object (mapcan (lambda (name) (list name t)) (as-list header)))))))
    (join-lines (loop for row in (if columns (cons columns rows) rows)
                      for fields = (if (hash-table-p row)
                                       (mapcar (lambda (name) (gethash name row)) columns)
                                       (as-list row))
                      collect (join (mapcar (lambda (field) (csv-field field delimiter)) fields) delimiter)))))

(defun write-csv (path rows &key header (delimiter #\,))
  "Write ROWS to PATH as TO-CSV gives them. Returns PATH."
  (write-file path (to-csv rows :header header :delimiter delimiter)))
