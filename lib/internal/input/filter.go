package input

// Filter selects reads from many ReadSets, and scans each shared set only once. It is not safe for concurrent use.
type Filter struct {
	predicate func(Read) bool
	matches   map[*ReadSet][]Read
}

// NewFilter returns a Filter that selects the reads for which predicate returns true.
func NewFilter(predicate func(Read) bool) *Filter {
	return &Filter{predicate: predicate, matches: map[*ReadSet][]Read{}}
}

// Select returns the matching reads of readSet, possibly with duplicates.
func (f *Filter) Select(readSet *ReadSet) []Read {
	var selected []Read
	readSet.visit(map[*ReadSet]bool{}, func(subset *ReadSet) bool {
		matches, cached := f.matches[subset]
		if !cached {
			for _, read := range subset.reads {
				if f.predicate(read) {
					matches = append(matches, read)
				}
			}
			f.matches[subset] = matches
		}
		selected = append(selected, matches...)
		return true
	})
	return selected
}
