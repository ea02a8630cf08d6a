(defun csv (text &rest options)
  "Return the rows of TEXT as JSON with single quotes. In TEXT, / is LF, < is CR, > is a tab and ' a double quote."
  (let ((real (map 'string (lambda (char) (case char (#\/ #\Newline) (#\< #\Return) (#\> #\Tab) (#\' #\") (t char)))
                   text)))
    (substitute #\' #\" (to-json (coerce (handler-bind ((warning #'muffle-warning)) (apply #'parse-csv real options))
                                         'vector)))))

(deftest every-way-of-saving-reads-the-same
  (dolist (text (list "a,b/1,2/3,4" "a;b</1;2</3;4</" "a>b<1>2<3>4<" "a|b/1|2/3|4/" "sep=;/a;b/1;2/3;4"
                      "'sep=:'</a:b/1:2/3:4" "/,/a,b//1,2/ /,/3,4/,/" "'a','b'/'1', '2' /3,4" " a , b/1,2/3,4"
                      "a, b/1, 2/3, 4" "```csv/a,b/1,2/3,4/```/"
                      "a,b,,/1,2,,/3,4,," "a,b/1,2,/3,4" "Report//a;b/1;2/3;4" "Report,/a,b/1,2/3,4"
                      (format nil "~ca,b/1,2/3,4/~c" (code-char #xFEFF) (code-char 26))))
    (is (list text (csv text)) (list text "[{'a':'1','b':'2'},{'a':'3','b':'4'}]"))))

(deftest quotes-hold-anything
  (is (csv "a,b</'x</y;,','say ''hi'''") "[{'a':'x\\ny;,','b':'say \\'hi\\''}]")
  (is (csv "a>b/'Dune' by H>5' nail") "[{'a':'\\'Dune\\' by H','b':'5\\' nail'}]"))

(deftest decimal-commas-and-stray-marks-are-not-delimiters
  (is (csv "a;b/1,5;2,5") "[{'a':'1,5','b':'2,5'}]")
  (is (csv "1,5;2/3,5;4" :header nil) "[['1,5','2'],['3,5','4']]")
  (is (csv "a,b/x;y,1/z;w,2") "[{'a':'x;y','b':'1'},{'a':'z;w','b':'2'}]")
  (is (csv "a/x;y/z") "[{'a':'x;y'},{'a':'z'}]"))

(deftest no-column-is-lost
  (is (csv ",a,a/1,2,3/4") "[{'column_1':'1','a':'2','a_2':'3'},{'column_1':'4','a':'','a_2':''}]")
  (is (multiple-value-list (parse-csv "a,b")) '(() ("a" "b")))
  (is (csv "") "[]"))

(deftest a-title-is-dropped-aloud-or-as-told
  (signals warning (parse-csv (format nil "Report~%a,b~%1,2")) "line 2")
  (signals warning (parse-csv (format nil "Who,,What~%a,b,c~%1,2,3")) ":SKIP")
  (is (csv "x,y/a,b/1,2" :skip 1) "[{'a':'1','b':'2'}]")
  (is (csv "a,/1,2/3,4" :skip 0) "[{'a':'1','column_2':'2'},{'a':'3','column_2':'4'}]"))

(deftest a-broken-row-is-named
  (signals csv-error (csv "a,b/'x/y',2/1,2,3") "Line 4 has 3 fields")
  (signals csv-error (csv "a,b/1,'2/3,4") "line 2")
  (signals csv-error (csv "a,b/1,'2/3,'4'") "line 2")
  (signals csv-error (csv "a;b/1;2/3;'4") "line 3"))

(deftest values-are-written-plainly
  (is (to-csv (list (json-object :a 1.5d0 :b :null) (json-object :c t))) (format nil "a,b,c~%1.5,,~%,,true~%"))
  (is (to-csv #((1 2)) :header '(:x "y") :delimiter ";") (format nil "x;y~%1;2~%")))

(deftest what-is-written-reads-back
  (let ((random (sb-ext:seed-random-state 7))
        (alphabet (format nil "a記 ,;|\"~%~c" #\Tab)))
    (flet ((field ()
             (format nil "~{~c~}x" (loop repeat (random 4 random) collect (char alphabet (random 9 random))))))
      (loop repeat 300
            do (let ((rows (loop with width = (1+ (random 3 random))
                                 repeat (1+ (random 4 random)) collect (loop repeat width collect (field)))))
                 (is (parse-csv (to-csv rows :delimiter (char alphabet (+ 3 (random 3 random)))) :header nil) rows))))))
