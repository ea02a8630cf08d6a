;;;; Compiles the sources into a saved core. Run by the host in a folder that holds a copy of them.

(require :asdf)
(require :sb-posix)
(require :sb-introspect)

(defpackage #:kioku.build
  (:use #:common-lisp)
  (:export #:build))

(in-package #:kioku.build)

(defun load-libraries (definitions)
  "Load the systems defined by the .asd files DEFINITIONS, and look for no others."
  (asdf:initialize-source-registry '(:source-registry :ignore-inherited-configuration))
  (asdf:initialize-output-translations
   `(:output-translations (t (,(merge-pathnames "fasl/" (uiop:getcwd)) :**/ :*.*.*))
                          :ignore-inherited-configuration))
  (handler-bind (((or warning sb-ext:compiler-note) #'muffle-warning))
    (dolist (definition (mapcar #'sb-ext:parse-native-namestring definitions))
      (asdf:load-asd definition)
      (let ((name (pathname-name definition)))
        (asdf:load-system name)
        ;; So that code which loads it again, out of habit, finds nothing to do.
        (asdf:register-immutable-system name)
        (provide (string-upcase name)))))
  (asdf:clear-output-translations))

(defun load-sources (sources)
  "Compile and load SOURCES in order. A style warning is logged; anything worse fails the build."
  (handler-bind ((sb-kernel:redefinition-with-defmacro #'muffle-warning)
                 (sb-ext:compiler-note #'muffle-warning)
                 (style-warning (lambda (warning)
                                  (format t "~&kioku-warning: ~a~%" (substitute #\Space #\Newline
                                                                                (princ-to-string warning)))))
                 ((and warning (not style-warning)) (lambda (warning) (error "~a" warning))))
    (with-compilation-unit ()
      (dolist (source sources)
        (multiple-value-bind (fasl warned failed) (compile-file source :external-format :utf-8)
          (declare (ignore warned))
          (when failed
            (error "~a did not compile." source))
          (load fasl))))))

(defun build (core libraries sources)
  (setf *compile-verbose* nil)
  (load-libraries libraries)
  (load-sources sources)
  (uiop:symbol-call '#:kioku.kernel '#:prepare-image)
  (sb-ext:save-lisp-and-die core :toplevel (uiop:find-symbol* '#:main '#:kioku.kernel)))
