(deftest false-null-and-the-empty-array-stay-distinct
  (is (parse-json "[false, null, [], true]") #(nil :null #() t))
  (is (to-json #(nil :null #() t)) "[false,null,[],true]"))

(deftest objects-keep-their-order
  (is (to-json (parse-json " {\"z\": 1, \"a\": {\"b\": []}}")) "{\"z\":1,\"a\":{\"b\":[]}}")
  (is (to-json (json-object :old-text "a" "Key" '(1 2))) "{\"old_text\":\"a\",\"Key\":[1,2]}"))

(deftest numbers-are-exact
  (is (parse-json "[-0, 12345678901234567890123, 0.1, -1.5e3, 2E-2, 1e-999]")
      #(0 12345678901234567890123 0.1d0 -1500d0 0.02d0 0d0))
  (is (to-json #(1.5 1d100 1/4 12345678901234567890123)) "[1.5,1.0e100,0.25,12345678901234567890123]")
  (signals json-error (parse-json "1e999999999") "fits a double"))

(deftest escapes-and-surrogates
  (is (map 'list #'char-code (parse-json "\"\\n\\u00e9\\ud83d\\ude00\\ud800\\/\"")) '(10 #xE9 #x1F600 #xFFFD 47))
  (is (to-json (coerce (mapcar #'code-char '(0 34 92 #xD800)) 'string)) "\"\\u0000\\\"\\\\\\uFFFD\""))

(deftest a-byte-order-mark-is-ignored
  (is (parse-json (format nil "~c[1]~c~%" (code-char #xFEFF) #\Return)) #(1)))

(deftest mistakes-name-their-place
  (signals json-error (parse-json (format nil "{\"a\": 1,~% b}")) "line 2, column 2")
  (dolist (text '("" "[1,]" "[1 2]" "{\"a\" 1}" "\"open" "tru" "1 2" "-" "1." "\"\\x\"" "\"\\u12\""))
    (signals json-error (parse-json text) "Invalid JSON"))
  (signals json-error (parse-json (make-string 100000 :initial-element #\[)) "512 levels"))

(deftest what-json-cannot-hold-is-refused
  (let ((cycle (vector 0)))
    (setf (aref cycle 0) cycle)
    (signals json-error (to-json cycle) "circular"))
  (signals json-error (to-json '((a . 1))) "JSON-OBJECT"))

(deftest indenting
  (is (to-json (json-object "a" #(1) "b" #()) :indent 2) (format nil "{~%  \"a\": [~%    1~%  ],~%  \"b\": []~%}")))

(deftest paths-tell-missing-from-false
  (let ((value (parse-json "{\"a_b\": [{\"c\": false}]}")))
    (is (multiple-value-list (json-get value :a-b 0 "c")) '(nil t))
    (is (multiple-value-list (json-get value :a-b 1 "c")) '(nil nil))))

(defun random-json (depth)
  (flet ((text () (coerce (loop repeat (random 6) collect (code-char (random (if (zerop (random 2)) 128 #xD000)))) 'string)))
    (ecase (random (if (zerop depth) 4 6))
      (0 (elt '(t nil :null) (random 3)))
      (1 (- (random (expt 10 (1+ (random 25)))) 1000))
      (2 (* (- (random 2d0) 1) (expt 10d0 (- (random 400) 200))))
      (3 (text))
      (4 (coerce (loop repeat (random 4) collect (random-json (1- depth))) 'vector))
      (5 (apply #'json-object (loop repeat (random 4) collect (text) collect (random-json (1- depth))))))))

(deftest any-value-survives-a-round-trip
  (let ((*random-state* (sb-ext:seed-random-state 1)))
    (dotimes (round 500)
      (let ((value (random-json 4)))
        (is (parse-json (to-json value :indent (and (evenp round) 2))) value)))))
