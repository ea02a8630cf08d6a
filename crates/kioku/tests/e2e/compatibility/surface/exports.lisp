;;;; Writes a fact for each exported symbol and for each parameter of its lambda list.

(defun parameter-facts (name lambda-list out)
  (let ((section '&required) (position 0) (needed '()))
    (dolist (parameter lambda-list)
      (let ((variable (if (and (consp parameter) (not (eq section '&required))) (first parameter) parameter)))
        (cond ((member parameter lambda-list-keywords) (setf section parameter))
              ((member section '(&required &optional))
               (format out "~a $~d ~a~%" name (incf position) (kioku.kernel::parameters-text variable))
               (when (eq section '&required) (push position needed)))
              ((member section '(&rest &body)) (format out "~a &rest~%" name))
              ((eq section '&key) (format out "~a :~(~a~)~%" name (if (consp variable) (first variable) variable))))))
    (format out "~a needs:~{ $~d~}~%" name (reverse needed))))

(write-file
 "exports"
 (with-output-to-string (out)
   (dolist (package (kioku.kernel::listed-packages))
     (dolist (nickname (package-nicknames package))
       (format out "lisp ~(~a is also ~a~)~%" (package-name package) nickname))
     (do-external-symbols (symbol package)
       (let ((name (format nil "lisp ~(~a:~a~)" (package-name package) (symbol-name symbol))))
         (format out "~a: ~a~%" name (if (kioku.kernel::defined-p symbol) (kioku.kernel::symbol-kind symbol) "symbol"))
         (when (eq symbol (find-symbol (symbol-name symbol) '#:kioku.user))
           (format out "~a is in kioku.user~%" name))
         (when (and (fboundp symbol) (not (get symbol 'kioku.kernel::tool-doc)))
           (parameter-facts name (sb-introspect:function-lambda-list symbol) out)))))))
