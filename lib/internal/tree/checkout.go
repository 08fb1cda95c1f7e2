package tree

import (
	"path"
	"slices"
	"sync"
)

// checkoutRules are the attribute rules that a directory inherits.
type checkoutRules struct {
	rules []rule
	// digest identifies the attributes files that the rules come from.
	digest Digest
	// mayConvert is set if some rule can make a file differ from its blob.
	mayConvert bool
}

// apply returns dir, a directory of blobs, as Argo CD checks it out. Only the tree's own attributes files
// apply there. A submodule has its own, so it is left as it is.
func (c checkoutRules) apply(dir *dirNode) *dirNode {
	id := dir.id
	if id != (Digest{}) && c.digest != (Digest{}) { // Equal Git trees may be checked out differently.
		id = Sum(slices.Concat(id[:], c.digest[:]))
	}
	return &dirNode{name: dir.name, id: id, load: func() ([]node, error) {
		nodes, err := dir.load()
		if err != nil {
			return nil, err
		}
		own, err := c.extend(dir.name, nodes)
		for i, n := range nodes {
			if n.Kind == Dir && !n.dir.submodule {
				nodes[i].dir = own.apply(n.dir)
			} else if n.Kind == File && own.mayConvert {
				nodes[i].file = newConvertedFile(n.file, path.Join(dir.name, n.Name), own.rules)
			}
		}
		return nodes, err
	}}
}

// extend returns c with the attributes file among nodes, the entries of dir.
func (c checkoutRules) extend(dir string, nodes []node) (checkoutRules, error) {
	i := slices.IndexFunc(nodes, func(n node) bool { return n.Name == attributesFile && n.Kind == File })
	if i < 0 {
		return c, nil
	}
	content, err := nodes[i].file.read()
	c.rules = appendAttributeRules(c.rules, getPathPrefix(dir), content, false)
	c.digest = Sum(slices.Concat(c.digest[:], []byte(dir+"\x00"), content))
	c.mayConvert = slices.ContainsFunc(c.rules, func(r rule) bool { return slices.ContainsFunc(r.attributes, mayConvertOnCheckout) })
	return c, wrapReadError(attributesFile, err)
}

// convertedFile is a blob with the checkout conversions that its attributes select.
type convertedFile struct {
	blob file
	// getAttributes returns nil if the attributes select no conversion.
	getAttributes func() attributes
	computeDigest func() (Digest, error)
}

func newConvertedFile(blob file, name string, rules []rule) *convertedFile {
	f := &convertedFile{blob: blob}
	f.getAttributes = sync.OnceValue(func() attributes {
		if resolved := resolveAttributes(rules, name); resolved.convertsOnCheckout() {
			return resolved
		}
		return nil
	})
	f.computeDigest = sync.OnceValues(func() (Digest, error) {
		content, err := f.read()
		return Sum(content), err
	})
	return f
}

func (f *convertedFile) read() ([]byte, error) {
	content, err := f.blob.read()
	if err != nil {
		return nil, err
	}
	return f.getAttributes().convertToCheckout(content), nil
}

func (f *convertedFile) digest() (Digest, error) {
	if f.getAttributes() == nil {
		return f.blob.digest()
	}
	return f.computeDigest()
}

// getBlob returns f without checkout conversions.
func getBlob(f file) file {
	if converted, ok := f.(*convertedFile); ok {
		return converted.blob
	}
	return f
}

// ListBlobs returns a reader for each Git blob of t outside its submodules, by ID, without checkout conversions.
func ListBlobs(t Tree) (map[Digest]func() ([]byte, error), error) {
	blobs := map[Digest]func() ([]byte, error){}
	return blobs, Walk(t, ".", func(name string, kind Kind) error {
		if kind == Dir {
			return SkipSubmodule(t, name)
		}
		id, err := withFile(getRootNode(t), name, func(f file) (Digest, error) { return getBlob(f).digest() })
		blobs[id] = func() ([]byte, error) {
			return withFile(getRootNode(t), name, func(f file) ([]byte, error) { return getBlob(f).read() })
		}
		return err
	})
}
