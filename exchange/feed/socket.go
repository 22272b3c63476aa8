package feed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// A socket's timings, on the wall clock.
const (
	readTimeout  = 60 * time.Second
	pingEvery    = 20 * time.Second // OKX hangs up after 30 silent seconds
	writeTimeout = 10 * time.Second
	// idleCommandCheck is how soon a new symbol is subscribed to.
	idleCommandCheck = 500 * time.Millisecond
)

// socket is one open websocket.
type socket struct {
	Socket
	number  int
	conn    *websocket.Conn
	writing chan struct{} // conn takes one writer at a time

	mu         sync.Mutex
	heard      time.Time
	subscribed map[Topic]bool
}

func (s *socket) hear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard = time.Now()
}

func (s *socket) lastHeard() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.heard
}

func (s *socket) send(frame []byte) error {
	s.writing <- struct{}{}
	defer func() { <-s.writing }()
	if err := s.conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return wasCut(err)
	}
	return wasCut(s.conn.WriteMessage(websocket.TextMessage, frame))
}

func wasCut(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", errCut, err)
}

func (s *socket) keepAlive(ctx context.Context) (err error) {
	for err == nil && sleep(ctx, pingEvery) {
		if s.Ping != "" {
			err = s.send([]byte(s.Ping))
		} else {
			err = wasCut(s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout)))
		}
	}
	return err
}

// read files frames until the socket fails. It waits for nothing but the socket.
func (f *Feed) read(s *socket) error {
	var frame bytes.Buffer
	var messages []Message
	for {
		_, reader, err := s.conn.NextReader() // closing the socket ends it
		if err == nil {
			frame.Reset()
			_, err = frame.ReadFrom(reader)
		}
		if err != nil {
			return wasCut(err)
		}
		s.hear()
		if messages, err = f.wire.Decode(messages[:0], frame.Bytes()); err == nil {
			err = checkMessages(messages)
		}
		if err != nil {
			f.skipFrame()
		} else if err := f.receive(messages); err != nil {
			return err
		}
	}
}

func checkMessages(messages []Message) error {
	for _, m := range messages {
		switch hasBar := m.Kind == BarMessage || m.Kind == TradeMessage; {
		case hasBar && m.Bar.Validate() != nil, m.Kind == MarkMessage && m.Mark <= 0:
			return errors.New("an impossible price")
		case m.Kind == BarMessage && m.Sent != 0 && m.Bar.OpenTime > m.Sent:
			return errors.New("a bar from the future")
		}
	}
	return nil
}

func (f *Feed) skipFrame() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.skipped++
	f.noticeLocked("frames", fmt.Sprintf("skipped a frame that could not be read (%d so far)", f.skipped), time.Now().Add(noticeRest))
}

// receive files one frame's messages. An error is a reason to hang up.
func (f *Feed) receive(messages []Message) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, m := range messages {
		switch m.Kind {
		case RestartMessage:
			return errRestart
		case ErrorMessage:
			f.noticeLocked("command", fmt.Sprintf("the stream has refused a command: %.200s", m.Text), time.Now().Add(noticeRest))
		}
		for _, w := range f.routes[m.ID] {
			if err := f.checkSkew(w, m); err != nil {
				return err
			}
			f.file(w, m)
		}
	}
	return nil
}

// checkSkew refuses a message that is far ahead of the clock, or new and far behind it. The first
// is not held to be late: it may be a snapshot of a market that has been quiet. Nor is an
// estimate of funding, which is stamped when it is computed.
func (f *Feed) checkSkew(w *watch, m Message) error {
	now, limit, stated := f.Now(), f.clock.span(maxSkew), max(m.Sent, m.Bar.OpenTime)
	isNews := w.lastSent != 0 && m.Sent > w.lastSent && m.Kind != FundingMessage && (m.Kind != QuoteMessage || w.updates > 0)
	closesAhead := m.Closed && m.Sent == 0 && f.source.Floor(m.Bar.OpenTime)+f.source.Span(1) > now+limit
	if stated > now+limit || closesAhead || isNews && m.Sent < now-limit {
		if m.Sent == 0 {
			return errors.New("the stream's bars are off the clock")
		}
		return fmt.Errorf("the stream is %v off the clock", stated.Sub(now).Abs().Round(time.Second))
	}
	f.clock.advance(stated)
	return nil
}

func (f *Feed) file(w *watch, m Message) {
	switch {
	case m.Kind == QuoteMessage:
		w.receiveQuote(m, f.interval, f.clock)
	case m.Kind == MarkMessage:
		w.receiveMark(m, f.interval, f.clock)
	case m.Kind == FundingMessage:
		w.receiveEstimate(m, f.clock)
	case f.assembles:
		w.receivePart(m, f.interval, f.clock)
	default:
		if m.Closed {
			f.checkRevision(w, m.Bar)
		}
		w.receiveBar(m, f.clock)
	}
	w.lastSent = max(w.lastSent, m.Sent)
}

// write keeps a socket subscribed to what is wanted, one command at a time.
func (f *Feed) write(ctx context.Context, s *socket, all []*socket) (err error) {
	if s.Hello != "" {
		err = s.send([]byte(s.Hello))
	}
	for err == nil {
		wait := idleCommandCheck
		if subscribe, topics := s.changes(f.topicsOf(s.number)); len(topics) > 0 {
			frame, count := f.wire.Command(subscribe, topics)
			s.record(subscribe, topics[:count])
			err, wait = s.send(frame), f.venue.CommandEvery
		}
		f.markSubscribed(all)
		if !sleep(ctx, wait) {
			break
		}
	}
	return err
}

// changes returns the topics to subscribe to or, if there are none, those to unsubscribe from.
func (s *socket) changes(wanted []Topic) (subscribe bool, topics []Topic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, topic := range wanted {
		if !s.subscribed[topic] {
			topics = append(topics, topic)
		}
	}
	if len(topics) > 0 || len(s.subscribed) == len(wanted) {
		return true, topics
	}
	for topic := range s.subscribed {
		if !slices.Contains(wanted, topic) {
			topics = append(topics, topic)
		}
	}
	return false, topics
}

func (s *socket) record(subscribed bool, topics []Topic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, topic := range topics {
		if subscribed {
			s.subscribed[topic] = true
		} else {
			delete(s.subscribed, topic)
		}
	}
}

func (s *socket) has(topic Topic) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.subscribed[topic]
}

// markSubscribed notes the time for each watch whose topics have all been asked for.
func (f *Feed) markSubscribed(sockets []*socket) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for id, watches := range f.routes {
		for _, w := range watches {
			lacks := func(topic Topic) bool { return topic.ID == id && !sockets[topic.Socket].has(topic) }
			if w.since == 0 && !slices.ContainsFunc(f.topics, lacks) {
				w.since = f.Now()
				trySend(w.wake, struct{}{})
			}
		}
	}
}
