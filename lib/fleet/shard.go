package fleet

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, errIndex := strconv.Atoi(index)
	n, errCount := strconv.Atoi(count)
	if s := (Shard{i, n}); errIndex == nil && errCount == nil && s.isValid() {
		return s, nil
	}
	return Shard{}, errors.New("expected I/N with I from 1 to N, as in 2/4")
}

func (s Shard) isValid() bool { return 1 <= s.Index && s.Index <= s.Count }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// shardContent is the content of one shard.
type shardContent struct {
	resolutions  []Resolution
	settings     []Record
	applications []*Application
	entries      []Record
	// others are the remaining records. Except for events, every shard repeats them.
	others []Record
	end    *End
}

// mergeShards reads to the end of the input, and returns the records of the whole fleet.
func (r *Reader) mergeShards(first *Header) ([]Record, error) {
	merged := *first
	merged.Shard = Shard{}
	shards := map[int]*shardContent{}
	for header := first; ; {
		// Read to the End before validating the Header: a renderer error explains an invalid Header.
		p, err := r.readShard(header)
		if err != nil {
			return nil, fmt.Errorf("shard %s: %w", header.Shard, err)
		}
		shard, rest := header.Shard, *header
		rest.Shard = Shard{}
		// Shards may differ in --offline. The merged stream has the stricter setting.
		rest.Restrictions.Offline = rest.Restrictions.Offline || merged.Restrictions.Offline
		merged.Restrictions.Offline = rest.Restrictions.Offline
		switch {
		case !shard.isValid() || shard.Count != first.Shard.Count:
			return nil, fmt.Errorf("shard %s is not one of %d", shard, first.Shard.Count)
		case shards[shard.Index] != nil:
			return nil, fmt.Errorf("shard %s is given twice", shard)
		}
		shards[shard.Index] = p
		if !reflect.DeepEqual(rest, merged) || !reflect.DeepEqual(p.settings, shards[first.Shard.Index].settings) {
			return nil, fmt.Errorf("shards %s and %s were rendered from different revisions or with different options", first.Shard, shard)
		}

		if header, err = r.readHeader(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	for index := 1; index <= first.Shard.Count; index++ {
		if shards[index] == nil {
			return nil, fmt.Errorf("shard %s is missing: concatenate all %d", Shard{index, first.Shard.Count}, first.Shard.Count)
		}
	}
	return concatenateShards(&merged, shards), nil
}

func (r *Reader) readShard(header *Header) (*shardContent, error) {
	p := new(shardContent)
	for p.end == nil {
		record, err := r.readBodyRecord(header)
		if err != nil {
			return nil, err
		}
		switch record := record.(type) {
		case *Resolution:
			p.resolutions = append(p.resolutions, *record)
		case *Settings:
			p.settings = append(p.settings, record)
		case *Application:
			p.applications = append(p.applications, record)
		case *Entry:
			p.entries = append(p.entries, record)
		case *End:
			p.end = record
		default:
			p.others = append(p.others, record)
		}
	}
	return p, nil
}

func concatenateShards(header *Header, shards map[int]*shardContent) []Record {
	var applications []*Application
	var resolutions []Resolution
	var entries, others []Record
	end := new(End)
	firstShardByKey := map[string]int{}
	for _, index := range slices.Sorted(maps.Keys(shards)) {
		p := shards[index]
		resolutions = append(resolutions, p.resolutions...)
		applications = append(applications, p.applications...)
		entries = append(entries, p.entries...)
		end.Applications += p.end.Applications
		end.Filtered = end.Filtered || p.end.Filtered
		for _, record := range p.others {
			// A record may contain pointers, so its encoding is the key. It was decoded from JSON, and encodes without error.
			encoded, _ := json.Marshal(record, json.Deterministic(true))
			key := record.Kind() + string(encoded)
			if firstShardByKey[key] = cmp.Or(firstShardByKey[key], index); firstShardByKey[key] == index {
				others = append(others, record)
			}
		}
	}
	// All the records of one identity are in one shard, already in order.
	slices.SortStableFunc(applications, func(a, b *Application) int {
		return cmp.Or(cmp.Compare(a.Environment, b.Environment), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})

	records := []Record{header}
	slices.SortFunc(resolutions, CompareResolutions)
	for _, resolution := range slices.Compact(resolutions) {
		records = append(records, &resolution)
	}
	records = append(records, shards[1].settings...)
	for _, app := range applications {
		records = append(records, app)
	}
	return slices.Concat(records, entries, others, []Record{end})
}
