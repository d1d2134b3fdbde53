// Package yarnapi speaks YARN's three protocols: a client's and an ApplicationMaster's to the
// ResourceManager, and an ApplicationMaster's to the NodeManagers.
//
// It hides their bookkeeping (response ids, registering again after a failover, tokens that roll
// over) and knows nothing of jobs.
package yarnapi

import (
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/howdah-mr/howdah/internal/hadoop/token"
)

// An ApplicationID is unique across restarts of the ResourceManager.
type ApplicationID struct {
	N       int32 `pb:"1"`
	Cluster int64 `pb:"2"` // when the ResourceManager started, in milliseconds
}

func (id ApplicationID) String() string { return fmt.Sprintf("application_%d_%04d", id.Cluster, id.N) }

// An AttemptID names one run of an application's master, counting from 1.
type AttemptID struct {
	Application ApplicationID `pb:"1"`
	N           int32         `pb:"2"`
}

// A ContainerID names a container.
type ContainerID struct {
	Attempt AttemptID `pb:"2"`
	N       int64     `pb:"3"` // the ResourceManager's restarts so far, then 40 bits of sequence number
}

const sequenceBits = 40

func (id ContainerID) String() string {
	epoch := ""
	if id.N>>sequenceBits > 0 {
		epoch = fmt.Sprintf("e%02d_", id.N>>sequenceBits)
	}
	app := id.Attempt.Application
	return fmt.Sprintf("container_%s%d_%04d_%02d_%06d", epoch, app.Cluster, app.N, id.Attempt.N, id.N&(1<<sequenceBits-1))
}

// ParseContainerID undoes [ContainerID.String].
func ParseContainerID(s string) (id ContainerID, err error) {
	var epoch int64
	app := &id.Attempt.Application
	if strings.HasPrefix(s, "container_e") {
		_, err = fmt.Sscanf(s, "container_e%d_%d_%d_%d_%d", &epoch, &app.Cluster, &app.N, &id.Attempt.N, &id.N)
	} else {
		_, err = fmt.Sscanf(s, "container_%d_%d_%d_%d", &app.Cluster, &app.N, &id.Attempt.N, &id.N)
	}
	if err != nil {
		return ContainerID{}, fmt.Errorf("%q is not the id of a container", s)
	}
	id.N |= epoch << sequenceBits
	return id, nil
}

// A NodeID is the address of a NodeManager.
type NodeID struct {
	Host string `pb:"1"`
	Port int32  `pb:"2"`
}

func (id NodeID) String() string { return net.JoinHostPort(id.Host, strconv.Itoa(int(id.Port))) }

// A Resource is the size of a container or a node.
type Resource struct {
	MiB   int64 `pb:"1"`
	Cores int32 `pb:"2"`
}

// A Priority orders applications (higher first) or one application's requests (lower first).
type Priority struct {
	N int32 `pb:"1"`
}

// A Container is a grant of resources on a node.
type Container struct {
	ID          ContainerID `pb:"1"`
	Node        NodeID      `pb:"2"`
	HTTPAddress string      `pb:"3"` // the NodeManager's pages
	Resource    Resource    `pb:"4"`
	Priority    Priority    `pb:"5"`
	Token       token.Token `pb:"6"`
}

// A ContainerStatus tells how a container ended.
type ContainerStatus struct {
	ID          ContainerID `pb:"1"`
	Diagnostics string      `pb:"3"`
	Exit        int32       `pb:"4"`
}

// Exit statuses that YARN gives to containers that it ends.
const (
	ExitAborted        = -100
	ExitDisksFailed    = -101
	ExitPreempted      = -102
	ExitVirtualMemory  = -103
	ExitPhysicalMemory = -104
	ExitKilledByRM     = -106
	ExitKilledByNode   = -108
)

// Blameless reports whether the container was taken away for no fault of what ran in it.
func (s ContainerStatus) Blameless() bool {
	switch s.Exit {
	case ExitAborted, ExitDisksFailed, ExitPreempted, ExitKilledByRM, ExitKilledByNode:
		return true
	}
	return false
}

// A Node describes a NodeManager.
type Node struct {
	ID         NodeID   `pb:"1"`
	Rack       string   `pb:"3"`
	Used       Resource `pb:"4"`
	Capability Resource `pb:"5"`
}

// A Launch says how to start a container's process.
type Launch struct {
	Files       []LocalFile `pb:"1"`
	Credentials []byte      `pb:"2"` // see [token.Credentials.Marshal]
	// The NodeManager pastes these two into a shell script without escaping them.
	Environment []Variable `pb:"4"`
	Command     []string   `pb:"5"`
}

// A Variable is one entry of a container's environment.
type Variable struct {
	Name  string `pb:"1"`
	Value string `pb:"2"`
}

// A LocalFile is a file that the NodeManager fetches and links into the working directory.
type LocalFile struct {
	Link   string       `pb:"1"`
	Source RemoteSource `pb:"2"`
}

// A RemoteSource is where a [LocalFile] comes from.
type RemoteSource struct {
	URL        URL        `pb:"1"`
	Size       int64      `pb:"2"`
	ModTime    int64      `pb:"3"` // in milliseconds, and exact
	Type       int32      `pb:"4"`
	Visibility Visibility `pb:"5"`
}

// PlainFile is the type of a [RemoteSource] that is not unpacked.
const PlainFile = 2

// Visibility says who shares a NodeManager's cached copy of a file.
type Visibility int32

// The visibilities that need no world-readable file.
const (
	SharedByUser        Visibility = 2
	SharedByApplication Visibility = 3
)

// A URL locates a file in a Hadoop file system.
type URL struct {
	Scheme string `pb:"1"`
	Host   string `pb:"2,omitempty"`
	Port   int32  `pb:"3"` // -1 if there is none
	File   string `pb:"4"`
}

// State is how far an application has come.
type State int32

// The states that matter to a client.
const (
	Accepted State = 4 + iota
	Running
	Finished // which does not mean that it succeeded
	Failed
	Killed
)

// Ended reports whether the state is final.
func (s State) Ended() bool { return s >= Finished }

// Outcome is what an application's master says of its work.
type Outcome int32

// The outcomes.
const (
	OutcomeSucceeded Outcome = 1 + iota
	OutcomeFailed
	OutcomeKilled
)

// A Report is what the ResourceManager knows of an application.
type Report struct {
	ID          ApplicationID `pb:"1"`
	User        string        `pb:"2"`
	Queue       string        `pb:"3"`
	Name        string        `pb:"4"`
	Host        string        `pb:"5"` // with Port, where its master listens
	Port        int32         `pb:"6"`
	State       State         `pb:"8"`
	TrackingURL string        `pb:"9"`
	Diagnostics string        `pb:"10"`
	Started     int64         `pb:"11"` // in milliseconds
	Finished    int64         `pb:"12"`
	Outcome     Outcome       `pb:"13"`
	Attempt     AttemptID     `pb:"16"`
	Progress    float32       `pb:"17"`
	Type        string        `pb:"18"`
	Tags        []string      `pb:"20"`
}
