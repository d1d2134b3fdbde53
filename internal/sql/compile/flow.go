package compile

import (
	"slices"

	"github.com/howdah-mr/howdah/internal/sql/plan"
)

// flow is an unfinished stage: its map pipelines or, once it has a shuffle, its reducer.
type flow struct {
	maps  []plan.Node
	stage *plan.Stage // nil until there is a shuffle

	single   bool              // one task sees every row, in order
	together [][]plan.ColumnID // rows that agree on one of these lists are seen together
}

func from(source plan.Node) *flow { return &flow{maps: []plan.Node{source}} }

// then adds operators, whatever their own first inputs are, to the end of f.
func (f *flow) then(operators ...plan.Node) *flow {
	for _, operator := range operators {
		if f.stage != nil {
			f.stage.Reduce = over(operator, f.stage.Reduce)
		}
		for i, root := range f.maps {
			f.maps[i] = over(operator, root)
		}
	}
	return f
}

// over returns operator with input as its first input.
func over(operator, input plan.Node) plan.Node {
	first := true
	return plan.MapInputs(operator, func(old plan.Node) plan.Node {
		if first {
			first, old = false, input
		}
		return old
	})
}

func (f *flow) columns() []plan.Column {
	if f.stage != nil {
		return f.stage.Reduce.Columns()
	}
	return f.maps[0].Columns()
}

// groups reports whether rows that agree on keys are seen together already.
func (f *flow) groups(keys []plan.Expr) bool {
	have := refIDs(keys)
	return f.single || slices.ContainsFunc(f.together, func(list []plan.ColumnID) bool {
		return !slices.ContainsFunc(list, func(id plan.ColumnID) bool { return !slices.Contains(have, id) })
	})
}

// notePartitioning records that f's rows were routed by keys.
func (f *flow) notePartitioning(keys []plan.Expr) {
	if ids := refIDs(keys); len(ids) == len(keys) && len(keys) > 0 {
		f.together = append(f.together, ids)
	}
}

// refIDs returns the ids of those exprs that are plain columns.
func refIDs(exprs []plan.Expr) []plan.ColumnID {
	var ids []plan.ColumnID
	for _, e := range exprs {
		if ref, ok := e.(*plan.Ref); ok {
			ids = append(ids, ref.ID)
		}
	}
	return ids
}

// mapSide returns f's rows as map pipelines, ending its stage if it has a shuffle.
func (c *compiler) mapSide(f *flow) *flow {
	if f.stage == nil {
		return f
	}
	rows := c.materialize(f)
	c.writers[rows] = f.stage
	return from(rows)
}

// shuffle brings together the rows that agree on keys; with none, all rows.
func (c *compiler) shuffle(f *flow, keys []plan.Expr) *flow {
	f = c.mapSide(f)
	stage := &plan.Stage{Maps: f.routed(0, keys), Reduce: &plan.Shuffled{Out: f.columns()}}
	if len(keys) == 0 {
		stage.Reducers = 1
	}
	shuffled := &flow{stage: stage, single: len(keys) == 0}
	shuffled.notePartitioning(keys)
	return shuffled
}

// group is shuffle, unless the rows are together already.
func (c *compiler) group(f *flow, keys []plan.Expr) *flow {
	if f.groups(keys) {
		return f
	}
	return c.shuffle(f, keys)
}

// distribute sends each row to the reducer that Hive would.
func (c *compiler) distribute(f *flow, keys []plan.Expr, bucketVersion int) *flow {
	f = c.shuffle(f, keys)
	f.stage.Routing, f.stage.BucketVersion = plan.RouteByBucket, bucketVersion
	return f
}

func (c *compiler) defaultBucketVersion() int {
	if c.Env.HiveVersion < 3 {
		return 1
	}
	return 2
}

func (f *flow) isDistributed() bool { return f.stage != nil && f.stage.Routing == plan.RouteByBucket }

func (f *flow) routed(side int, keys []plan.Expr) []plan.Map {
	maps := make([]plan.Map, len(f.maps))
	for i, root := range f.maps {
		maps[i] = plan.Map{Root: root, Side: side, Keys: keys}
	}
	return maps
}

// materialize ends f's stage, if it has anything to do, and returns a node that reads its rows.
func (c *compiler) materialize(f *flow) *plan.Scratch {
	if len(f.maps) == 1 {
		if scratch, ok := f.maps[0].(*plan.Scratch); ok {
			return scratch
		}
	}
	scratch := &plan.Scratch{Out: f.columns(), Stage: c.finish(f).ID}
	scratch.Stored = plan.Types(scratch.Out)
	for i := range scratch.Out {
		scratch.Picks = append(scratch.Picks, i)
	}
	return scratch
}

// finish ends f's stage and adds it to the program.
func (c *compiler) finish(f *flow) *plan.Stage {
	stage := f.stage
	if stage == nil {
		stage = &plan.Stage{Maps: f.routed(0, nil)}
	}
	for _, m := range stage.Maps {
		if rows, ok := m.Root.(*plan.Scratch); ok && c.writers[rows] != nil && stage.Routing == plan.RouteByHash {
			c.writers[rows].NextKeys = m.Keys
		}
	}
	c.lastID++
	stage.ID, stage.Parents = c.lastID, parents(stage)
	c.stages = append(c.stages, stage)
	return stage
}

func parents(stage *plan.Stage) []int {
	var ids []int
	for _, root := range stage.Pipelines() {
		plan.Walk(root, func(n plan.Node) {
			switch n := n.(type) {
			case *plan.Scratch:
				ids = append(ids, n.Stage)
			case *plan.Scan:
				for _, filter := range n.KeyFilters {
					ids = append(ids, filter.Source.Stage)
				}
			}
		})
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
