package rpc

import (
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/howdah-mr/howdah/internal/hadoop/pb"
	"github.com/howdah-mr/howdah/internal/hadoop/sasl"
	"github.com/howdah-mr/howdah/internal/hadoop/security"
)

// A script says how successive calls are answered: "ok", "drop" for a lost reply, or an exception's class.
type script struct {
	mu      sync.Mutex
	answers []string
	ids     []int32
}

func (s *script) listen(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.serve(conn)
		}
	}()
	return listener.Addr().String()
}

func (s *script) serve(conn net.Conn) {
	defer conn.Close()
	_, err := io.CopyN(io.Discard, conn, int64(len(preamble+plain)))
	for err == nil {
		var call requestHeader
		frame, _ := sasl.ReadFrame(conn)
		if _, err = pb.CutDelimited(frame, &call); err != nil || call.CallID < 0 {
			continue
		}
		s.mu.Lock()
		answer := s.answers[len(s.ids)]
		s.ids = append(s.ids, call.CallID)
		s.mu.Unlock()
		reply := responseHeader{CallID: call.CallID}
		if answer == "drop" {
			return
		} else if answer != "ok" {
			reply.Status, reply.Class, reply.Message = 1, "org.example."+answer, "it went wrong\n\tat Some.java"
		}
		err = sasl.WriteFrame(conn, pb.AppendDelimited(pb.AppendDelimited(nil, &reply), &pb.Empty{}))
	}
}

func TestACallIsRepeatedUnderItsOwnID(t *testing.T) {
	s := &script{answers: []string{"StandbyException", "drop", "RetriableException", "ok", "FileNotFoundException"}}
	client := NewClient(Service{Addresses: []string{s.listen(t), s.listen(t)}, Identity: &security.Identity{Login: "ann"}, Patience: time.Minute})
	defer client.Close()
	if err := client.Call(t.Context(), "first", &pb.Empty{}, &pb.Empty{}); err != nil {
		t.Fatal(err)
	}
	if err := client.Call(t.Context(), "second", &pb.Empty{}, &pb.Empty{}); err == nil || err.Error() != "it went wrong (FileNotFoundException)" {
		t.Errorf("an exception arrives as %v", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.ids, []int32{1, 1, 1, 1, 2}) {
		t.Errorf("the server saw the calls %v", s.ids)
	}
}

func TestAServiceThatNeverAnsweredIsNotWaitedFor(t *testing.T) {
	s := &script{answers: slices.Repeat([]string{"drop"}, 3)}
	client := NewClient(Service{Name: "NameNode", Addresses: []string{s.listen(t)}, Identity: &security.Identity{}, Patience: time.Hour})
	err := client.Call(t.Context(), "any", &pb.Empty{}, &pb.Empty{})
	if !errors.As(err, new(*UnreachableError)) || !strings.Contains(err.Error(), "cannot reach the NameNode at 127.0.0.1") {
		t.Errorf("got %v", err)
	}
}
