//go:build browser

package report_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/report"
)

// browser drives one tab of Chromium through its debugging pipe.
type browser struct {
	t       *testing.T
	in      *os.File
	out     *bufio.Reader
	id      int
	session string
	// events contains the names of those received so far.
	events []string
}

func startBrowser(t *testing.T) *browser {
	arguments := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox")
	}
	commands, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	out, responses, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	process := exec.CommandContext(ctx, "chromium", arguments...)
	process.ExtraFiles, process.SysProcAttr = []*os.File{commands, responses}, &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	t.Cleanup(func() {
		cancel()
		_ = process.Wait()
	})
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	responses.Close()

	b := &browser{t: t, in: in, out: bufio.NewReader(out)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", map[string]any{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", map[string]any{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, method := range []string{"Page.enable", "Runtime.enable", "Log.enable"} {
		b.call(method, nil, &tab)
	}
	return b
}

type message struct {
	ID            int
	Method        string
	Result, Error json.RawMessage
}

func (b *browser) receive() (m message) {
	text, err := b.out.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(text[:len(text)-1], &m)
	}
	// The page logs an entry when it breaks its own security policy.
	if err != nil || m.Error != nil || m.Method == "Runtime.exceptionThrown" || m.Method == "Log.entryAdded" {
		b.t.Fatalf("%s %v", text, err)
	}
	b.events = append(b.events, m.Method)
	return m
}

func (b *browser) call(method string, params map[string]any, result any) {
	b.id++
	request := map[string]any{"id": b.id, "method": method}
	if params != nil {
		request["params"] = params
	}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	text, _ := json.Marshal(request)
	if _, err := b.in.Write(append(text, 0)); err != nil {
		b.t.Fatal(err)
	}
	m := b.receive()
	for m.ID != b.id {
		m = b.receive()
	}
	if err := json.Unmarshal(m.Result, result); err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) open(all records) {
	var page bytes.Buffer
	path := filepath.Join(b.t.TempDir(), "report.html")
	if err := report.HTML(&page, compareRecords(b.t, all)); err != nil {
		b.t.Fatal(err)
	}
	if err := os.WriteFile(path, page.Bytes(), 0o644); err != nil {
		b.t.Fatal(err)
	}
	b.events = nil
	b.call("Page.navigate", map[string]any{"url": "file://" + path}, &struct{}{})
	for !slices.Contains(b.events, "Page.loadEventFired") {
		b.receive()
	}
}

// assertScript runs script, which may use texts(selector) and set(id, value), and compares its last value as JSON.
func (b *browser) assertScript(script, expected string) {
	b.t.Helper()
	const prelude = `const texts = (s) => [...document.querySelectorAll(s)].map((e) => e.textContent);
		const set = (id, value) => { const e = document.getElementById(id); e.value = value; e.dispatchEvent(new Event("input")); };`
	var response struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", map[string]any{"expression": "{" + prelude + script + "}", "returnByValue": true}, &response)
	if actual := string(response.Result.Value); actual != expected {
		b.t.Errorf("%s\ngot  %s %s\nwant %s", script, actual, response.ExceptionDetails, expected)
	}
}

func TestHTMLReportInBrowser(t *testing.T) {
	b := startBrowser(t)

	child := newApplication(fleet.Head, "child", newConfigMap("settings", "a"))
	child.Origin.Parent = fleet.Name{Namespace: "argocd", Name: "app-0"}
	stopped := newModifiedPair("stopped", func(version int) []string { return []string{newDeployment("stopped", "x", 2-version)} })
	b.open(slices.Concat(newDistinctChanges(2), stopped, records{child}))
	b.assertScript(`texts("nav > ul > li > button").length + " " + texts("nav li li button")`, `"3 +child"`)
	b.assertScript(`texts(".grave summary")`, `["1 risk"]`)
	b.assertScript(`set("search", "V2.1"); texts("tr:has(.add) td")`, `["      - image: shop:v1.1","      - image: shop:v2.1"]`)
	b.assertScript(`texts("mark")`, `["v1","v2"]`)
	b.assertScript(`document.getElementById("split").click(); texts("tr:has(.add) td")`, `["      - image: shop:v2.1"]`)
	b.assertScript(`set("search", "absent"); texts("#sections")`, `["Nothing matches."]`)
	b.assertScript(`set("search", ""); set("kind", "ConfigMap"); texts(".resource > summary")`, `["ConfigMap settings (added; +6 -0)"]`)
	b.assertScript(`set("kind", ""); set("change", "modified"); texts(".section").length`, `3`)
	b.assertScript(`document.getElementById("risky").click(); texts("td.add")`, `["  replicas: 0"]`)
	b.assertScript(`document.getElementById("risky").click(); document.querySelector("nav li button").click(); texts("td.add")`, `["      - image: shop:v2.0"]`)
	b.assertScript(`const colour = () => getComputedStyle(document.body).backgroundColor, first = colour();
		document.getElementById("dark").click(); [first, colour()].sort()`, `["rgb(17, 21, 27)","rgb(255, 255, 255)"]`)

	var shared records
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		shared = append(shared, newModifiedPair(name, func(version int) []string { return []string{newDeployment("web", "x", version)} })...)
	}
	b.open(shared)
	b.assertScript(`texts(".members")`, `["argocd/a, argocd/b, argocd/c, argocd/d and 2 more"]`)
	b.assertScript(`document.querySelector(".rest").click(); texts(".members")`, `["argocd/a, argocd/b, argocd/c, argocd/d, argocd/e, argocd/f"]`)

	b.open(newInjectionRecords())
	b.assertScript(`[document.images.length, document.scripts.length, texts("td").some((t) => t.includes("</script><img src=x"))]`, `[0,2,true]`)

	b.open(newDistinctChanges(1000))
	b.assertScript(`[texts("nav li").length, texts(".section").length < 100]`, `[1000,true]`)
	b.assertScript(`const drawn = texts(".section").length; document.querySelector("#sections > .more").click(); texts(".section").length - drawn`, `20`)
	b.assertScript(`set("search", "v2.999"); texts("td.add")`, `["      - image: shop:v2.999"]`)
}
