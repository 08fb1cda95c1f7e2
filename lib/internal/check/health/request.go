package health

import (
	"context"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/argoproj/argo-cd/gitops-engine/v3/pkg/health"
	lua "github.com/yuin/gopher-lua"
	luajson "layeh.com/gopher-json"

	"github.com/kubectl-drydock/drydock/lib/fleet"
)

// ScriptRequest is a request to run Script on each of Objects. Run it in a worker process:
// a script that exhausts memory can be stopped only by killing the process.
type ScriptRequest struct {
	Script   string
	OpenLibs bool
	Objects  []jsontext.Value
	// TimeoutMilliseconds limits the run time for each object.
	TimeoutMilliseconds int
}

// scriptResult is the outcome of running a script on one object. The zero value means success.
type scriptResult struct {
	Code     fleet.Code `json:",omitzero"`
	Reason   string     `json:",omitzero"`
	TimedOut bool       `json:",omitzero"`
}

// Run returns a JSON array with the scriptResult of each object. It stops after the first timeout.
func (r *ScriptRequest) Run() []byte {
	var results []scriptResult
	program, err := compileScript(r.Script)
	for _, object := range r.Objects {
		result := scriptResult{Code: fleet.CodeHealthSyntax}
		if err == nil {
			result = r.evaluateScript(program, object)
		}
		if results = append(results, result); result.TimedOut {
			break
		}
	}
	encoded, _ := json.Marshal(results) // Strings always encode.
	return encoded
}

func (r *ScriptRequest) evaluateScript(program *lua.FunctionProto, manifest jsontext.Value) scriptResult {
	object := simulateCreation(manifest)
	result := r.runWithTimeout(program, object)
	if _, hasStatus := object["status"]; result.Code == fleet.CodeHealthFailed && !result.TimedOut && !hasStatus {
		object["status"] = map[string]any{}
		if r.runWithTimeout(program, object) == (scriptResult{}) {
			result.Code = fleet.CodeHealthNeedsStatus
		}
	}
	return result
}

// runWithTimeout runs program on object. On timeout it does not wait for the goroutine, since Lua library calls cannot be interrupted.
func (r *ScriptRequest) runWithTimeout(program *lua.FunctionProto, object map[string]any) scriptResult {
	s := newSandbox(r.OpenLibs)
	s.SetGlobal("obj", luajson.DecodeValue(s.LState, object))
	s.SetGlobal("actionParams", s.NewTable())
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(r.TimeoutMilliseconds)*time.Millisecond)
	defer cancel()
	s.SetContext(ctx)
	done := make(chan error, 1)
	go func() { done <- s.runProgram(program) }()

	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return scriptResult{Code: fleet.CodeHealthFailed, Reason: "it exceeds Argo CD's timeout of 1 second", TimedOut: true}
	case s.blockedFunction != "":
		return scriptResult{Code: fleet.CodeHealthSandboxed, Reason: "it uses " + s.blockedFunction}
	case err != nil:
		return scriptResult{Code: fleet.CodeHealthFailed, Reason: formatLuaError(err)}
	}
	return scriptResult{}
}

// runProgram returns an error if Argo CD's VM.ExecuteHealthLua would return an error or an invalid status.
func (s *sandbox) runProgram(program *lua.FunctionProto) error {
	s.Push(s.NewFunctionFromProto(program))
	if err := s.PCall(0, lua.MultRet, nil); err != nil {
		return err
	}
	returned := s.Get(-1)
	if returned == lua.LNil {
		return nil
	}
	if returned.Type() != lua.LTTable {
		return fmt.Errorf("it returns a %s, not a table", returned.Type())
	}
	encoded, err := luajson.Encode(returned)
	if err != nil {
		return fmt.Errorf("its result cannot be encoded as JSON: %w", errors.Unwrap(err))
	}
	var status health.HealthStatus
	validStatuses := []health.HealthStatusCode{
		health.HealthStatusHealthy, health.HealthStatusProgressing, health.HealthStatusDegraded,
		health.HealthStatusSuspended, health.HealthStatusMissing, health.HealthStatusUnknown,
	}
	// Argo CD treats a result that does not decode, such as an empty table, as no health status.
	if isDecoded := json.Unmarshal(encoded, &status) == nil; isDecoded && !slices.Contains(validStatuses, status.Status) {
		return fmt.Errorf("it returns the status %q, which is not a valid Argo CD health status", status.Status)
	}
	return nil
}

// formatLuaError returns the message of err as one line of at most maxLength bytes.
func formatLuaError(err error) string {
	const maxLength = 300
	text := err.Error()
	if luaErr, ok := errors.AsType[*lua.ApiError](err); ok {
		// Values other than strings and numbers would print as memory addresses.
		if text = "it raises a " + luaErr.Object.Type().String(); lua.LVCanConvToString(luaErr.Object) {
			text = luaErr.Object.String()
		}
	}
	if rest, ok := strings.CutPrefix(text, chunkName+":"); ok {
		text = "line " + rest
	}
	text = strings.Join(strings.Fields(strings.TrimPrefix(text, chunkName+" ")), " ")
	return strings.ToValidUTF8(text[:min(len(text), maxLength)], "")
}
