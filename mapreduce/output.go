package mapreduce

import (
	"cmp"
	"fmt"
	"io"

	"github.com/howdah-mr/howdah/internal/codec"
	"github.com/howdah-mr/howdah/internal/jobspec"
	"github.com/howdah-mr/howdah/internal/task"
	"github.com/howdah-mr/howdah/mapreduce/internal/record"
)

// outputChunk is how much text gathers before it is written.
const outputChunk = 32 << 10

// A textOutput writes pairs as lines.
type textOutput[K, V any] struct {
	t         *Task
	key       *record.Printer[K]
	value     *record.Printer[V]
	separator string
	w         io.Writer
	text      []byte
	lines     int64
}

func newTextOutput[K, V any](separator string) (*textOutput[K, V], error) {
	key, keyErr := record.NewPrinter[K](separator)
	value, valueErr := record.NewPrinter[V](separator)
	if key.IsEmpty() || value.IsEmpty() {
		separator = ""
	}
	return &textOutput[K, V]{key: key, value: value, separator: separator}, cmp.Or(keyErr, valueErr)
}

func checkPrintable[K, V any]() error {
	_, err := newTextOutput[K, V]("")
	return err
}

func (o *textOutput[K, V]) emit(key K, value V) {
	text := o.key.Append(o.text, key)
	if o.separator != "" {
		text = append(text, o.separator...)
	}
	o.text = append(o.value.Append(text, value), '\n')
	if o.lines++; len(o.text) >= outputChunk {
		o.flush()
	}
}

func (o *textOutput[K, V]) flush() {
	_, err := o.w.Write(o.text)
	o.t.fail(err)
	o.text = o.text[:0]
}

// writeOutput makes the task's part file from the pairs that produce emits, and counts them.
func writeOutput[K, V any](t *Task, lines jobspec.Counter, produce func(emit func(K, V)) error) error {
	out, err := newTextOutput[K, V](task.OutputSeparatorKey.Get(t.c.Conf))
	if err != nil {
		return err
	}
	compression, err := codec.ForOutput(t.c.Conf)
	if err != nil {
		return Permanent(err)
	}
	name := fmt.Sprintf("part-%.1s-%05d", t.c.ID.Kind, t.c.ID.Index)
	if compression != nil {
		name += compression.Suffix
	}
	file, err := t.c.CreateOutput(name)
	if err != nil {
		return err
	}
	defer file.Close()
	var w io.WriteCloser = file
	if compression != nil {
		w = compression.NewWriter(file)
	}
	out.t, out.w = t, w
	if err = produce(out.emit); err == nil {
		out.flush()
	}
	t.c.Counter(lines).Add(out.lines)
	return cmp.Or(err, t.err, w.Close(), file.Close())
}
