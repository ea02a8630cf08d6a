;;;; lisp_describe and completion. Names are looked up, never read, so nothing is interned or run.

(in-package #:kioku.kernel)

(defun user-package ()
  (find-package '#:kioku.user))

(defun listed-packages ()
  (append *api-packages* (list (find-package '#:kioku.tools))))

(defun defined-p (symbol)
  (or (fboundp symbol) (boundp symbol) (find-class symbol nil)))

(defun alias-p (symbol)
  "True for the underscore spelling of a tool."
  (and (get symbol 'tool-doc) (find #\_ (symbol-name symbol))))

(defun package-symbols (package)
  "Return the defined symbols that PACKAGE offers, sorted. For KIOKU.USER those are the user's own."
  (let ((symbols '()))
    (if (eq package (user-package))
        (do-symbols (symbol package)
          (when (eq (symbol-package symbol) package)
            (pushnew symbol symbols)))
        (do-external-symbols (symbol package)
          (push symbol symbols)))
    (sort (remove-if #'alias-p (remove-if-not #'defined-p symbols)) #'string<)))

(defun symbol-label (symbol)
  "Return SYMBOL as one would type it in KIOKU.USER."
  (let ((*package* (user-package)))
    (brief 200 "~(~s~)" symbol)))

(defun parameters-text (parameters)
  (typecase parameters
    (keyword (format nil "~(~s~)" parameters))
    (symbol (string-downcase parameters))
    ((satisfies proper-list-p) (format nil "(~{~a~^ ~})" (mapcar #'parameters-text parameters)))
    (t (brief 60 "~s" parameters))))

(defun signature (symbol)
  (cond ((get symbol 'tool-doc) (format nil "(~a &key ...)" (symbol-label symbol)))
        ((and (fboundp symbol) (not (special-operator-p symbol)))
         (format nil "(~a~{ ~a~})" (symbol-label symbol)
                 (loop for rest on (sb-introspect:function-lambda-list symbol)
                       collect (parameters-text (first rest)))))
        (t (symbol-label symbol))))

(defun symbol-docs (symbol)
  (remove nil (mapcar (lambda (type) (documentation symbol type)) '(function variable type))))

(defun symbol-kind (symbol)
  (cond ((special-operator-p symbol) "special operator")
        ((macro-function symbol) "macro")
        ((fboundp symbol) "function")
        ((boundp symbol) "variable")
        (t "type")))

(defun first-sentence (text)
  (let ((line (one-line text)))
    (brief 160 "~a" (subseq line 0 (let ((end (search ". " line))) (and end (1+ end)))))))

(defun describe-symbol (symbol)
  (format nil "~a~%~:(~a~) in ~(~a~).~{~%~a~}" (signature symbol) (symbol-kind symbol)
          (package-name (symbol-package symbol)) (symbol-docs symbol)))

(defun describe-package (package)
  (let ((symbols (package-symbols package)))
    (format nil "~(~a~)~@[: ~a~]~%~a" (package-name package) (documentation package t)
            (cond ((null symbols) "Nothing is defined there yet.")
                  ((> (length symbols) 80) (format nil "~(~{~a~^ ~}~)" (mapcar #'symbol-name symbols)))
                  (t (format nil "~:{~a~@[  ~a~]~:^~%~}"
                             (loop for symbol in symbols
                                   for doc = (first (symbol-docs symbol))
                                   collect (list (signature symbol) (and doc (first-sentence doc))))))))))

(defun api-map ()
  (with-output-to-string (out)
    (format out "Code runs in kioku.user, where names need no prefix unless noted. Describe a package or symbol for more,~%~
                 or \"examples\" for a short guide with worked examples.~%")
    (dolist (package (listed-packages))
      (let ((names (mapcar #'symbol-name (package-symbols package))))
        (format out "~(~a~): ~a~%  ~(~{~a~^ ~}~)~[~:;~:* and ~d more~]~%"
                (package-name package) (documentation package t)
                (subseq names 0 (min 40 (length names))) (max 0 (- (length names) 40)))))
    (format out "kioku.user: your own definitions.~%Also loaded: ~{~a~^, ~}."
            (remove-if-not (lambda (name) (find-package (string-upcase name)))
                           '("cl-ppcre" "alexandria" "uiop" "sb-posix")))))

;;; Finding names

(defun edit-distance (a b)
  (let ((row (coerce (loop for index to (length b) collect index) 'vector)))
    (dotimes (i (length a) (aref row (length b)))
      (let ((diagonal (shiftf (aref row 0) (1+ i))))
        (dotimes (j (length b))
          (setf diagonal (shiftf (aref row (1+ j))
                                 (min (1+ (aref row j))
                                      (1+ (aref row (1+ j)))
                                      (+ diagonal (if (char-equal (char a i) (char b j)) 0 1))))))))))

(defun has-words-p (candidate name)
  "True if NAME has several words, and each is in CANDIDATE, as those of replace-regex are in regex-replace-all."
  (let ((words (uiop:split-string name :separator "-_")))
    (and (rest words)
         (every (lambda (word) (and (> (length word) 2) (search word candidate :test #'char-equal))) words))))

(defun searched-packages ()
  (remove nil (append (list (user-package)) (listed-packages)
                      (mapcar #'find-package '(#:common-lisp #:cl-ppcre #:alexandria #:uiop)))))

(defun nearest-names (name count)
  "Return up to COUNT symbols and packages, as one would type them, that are spelled like NAME or contain it."
  (let ((scored '()))
    (flet ((consider (candidate thing)
             (let ((distance (cond ((string-equal name candidate) 0)
                                   ((and (> (length name) 2) (search name candidate :test #'char-equal)) 3/2)
                                   ((has-words-p candidate name) 2)
                                   ((<= (abs (- (length name) (length candidate))) 3) (edit-distance name candidate)))))
               (when (and distance (<= distance (max 2 (floor (length name) 4))))
                 (push (cons distance thing) scored)))))
      (dolist (package (searched-packages))
        (consider (package-name package) (string-downcase (package-name package)))
        (dolist (symbol (package-symbols package))
          (consider (symbol-name symbol) symbol))))
    (loop for (nil . thing) in (stable-sort (nreverse scored) #'< :key #'car)
          repeat count
          collect (if (stringp thing) thing (symbol-label thing)))))

(defun lookup-package (name)
  (or (find-package name) (find-package (concatenate 'string "KIOKU." name))))

(defun split-name (text)
  "Return the symbol name in TEXT, and its package prefix or NIL."
  (let ((colon (position #\: text)))
    (if colon
        (values (string-left-trim ":" (subseq text colon)) (and (plusp colon) (subseq text 0 colon)))
        text)))

(defun describe-name (text)
  "Return what lisp_describe says about TEXT."
  (multiple-value-bind (name prefix) (split-name (string-upcase (string-trim " '#()" text)))
    (let* ((package (and (not prefix) (lookup-package name)))
           (homes (if prefix (list (lookup-package prefix)) (list (user-package) (find-package '#:kioku.tools))))
           (symbols (loop for home in (remove nil homes)
                          for (symbol found) = (multiple-value-list (find-symbol name home))
                          when (and found (defined-p symbol)) collect symbol)))
      (cond ((and (string= name "") (not prefix)) (api-map))
            ((or package symbols)
             (format nil "~{~a~^~%~%~}" (append (mapcar #'describe-symbol symbols)
                                                (and package (list (describe-package package))))))
            (t (format nil "Nothing is called ~a. ~:[With no symbol, lisp_describe maps the API.~;~:*Nearest: ~{~a~^, ~}.~]"
                       text (nearest-names name 12)))))))

(defun completions (text)
  "Return a sorted vector of the names that begin with TEXT."
  (multiple-value-bind (name prefix) (split-name (string-upcase text))
    (let ((names '()))
      (flet ((consider (candidate control)
               (when (uiop:string-prefix-p name candidate)
                 (push (format nil control prefix candidate) names))))
        (cond (prefix (dolist (symbol (and (find-package prefix) (package-symbols (find-package prefix))))
                        (consider (symbol-name symbol) "~(~a:~a~)")))
              (t (do-symbols (symbol (user-package))
                   (when (defined-p symbol)
                     (consider (symbol-name symbol) "~*~(~a~)")))
                 (dolist (package (searched-packages))
                   (dolist (package-name (cons (package-name package) (package-nicknames package)))
                     (consider package-name "~*~(~a~):"))))))
      (coerce (sort (remove-duplicates names :test #'string=) #'string<) 'vector))))
