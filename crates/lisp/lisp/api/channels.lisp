;;;; Channels and other agents, through the host.

(in-package #:kioku.kernel)

(define-api-package #:kioku.channels
    "Channels and children. A channel is \"channel:current\", a name or an ID, resolved at each use."
  (:export #:list-channels #:read-channel #:search-channels #:send-message #:subscribe #:unsubscribe #:delegate))

(in-package #:kioku.api)

(eval-when (:compile-toplevel :load-toplevel :execute)
  (use-package '#:kioku.channels))

(defun list-channels ()
  "Return a list of the channels that are not archived, this workspace's first. Each is an object with id, name, cwd,
parent, residents and subscribers."
  (loop for offset = 0 then (json-get page :more :offset)
        for page = (and offset (call-host "channels" :action "list" :offset offset))
        while page
        append (coerce (json-get page :channels) 'list)))

(defun fetch-messages (action &rest arguments)
  (let ((page (apply #'call-with-options "channels" :action action arguments)))
    (values (coerce (json-get page :messages) 'list) (json-get page :more :before))))

(defun read-channel (&optional channel (limit 20) before)
  "Return a list of the last LIMIT messages of CHANNEL whose seq is below BEFORE, oldest first. Each is an object with
channel, seq, from, sender, at and text. The second value is the BEFORE for older ones, or NIL if there are none."
  (fetch-messages "read" :channel channel :limit limit :before before))

(defun search-channels (query &key channel (limit 20) before)
  "Return a list of the newest LIMIT messages, in CHANNEL or anywhere, that contain each word of QUERY in any case.
One call looks at 100,000 messages at most. The second value is the BEFORE that searches on, or NIL at the end."
  (fetch-messages "search" :query query :channel channel :limit limit :before before))

(defun send-message (text &key channel)
  "Post TEXT in CHANNEL, by default the current one. Returns an object with channel, seq and woke, a vector of handles."
  (call-with-options "channel_send" :text text :channel channel))

(defun subscribe (channel)
  "From now on get each message of CHANNEL, and be woken by it. Returns the channel's name."
  (values (json-get (call-host "channels" :action "subscribe" :channel channel) :channel)))

(defun unsubscribe (channel)
  "End a subscription to CHANNEL. Returns the channel's name."
  (values (json-get (call-host "channels" :action "unsubscribe" :channel channel) :channel)))

(defun delegate (task &key agent handle worktree read-only model instructions (tools nil tools-p))
  "Start a child agent on TASK, and return its handle at once. Its report comes as a message. AGENT names its
definition, INSTRUCTIONS join its system prompt, and TOOLS lists the only tools that it may use.
Signals HOST-ERROR at a limit of [agents]."
  (values (json-get (call-with-options "delegate" :task task :agent agent :handle handle :worktree (and worktree t)
                                                  :read-only (and read-only t) :model model :instructions instructions
                                                  :tools (and tools-p (coerce tools 'vector)))
                    :handle)))
