package health

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// sandbox is a Lua state with the libraries that Argo CD's VM.runLua opens, without
// the functions that access files, processes, environment variables or standard output.
type sandbox struct {
	*lua.LState
	// blockedFunction is the name of the last disabled function that the script called.
	blockedFunction string
}

func newSandbox(openLibs bool) *sandbox {
	s := &sandbox{LState: lua.NewState(lua.Options{SkipOpenLibs: true})}
	s.openLibrary(lua.OsLibName, lua.OpenOs)
	safeOSModule := s.NewTable()
	for _, name := range []string{"time", "date"} {
		safeOSModule.RawSetString(name, s.getGlobalTable(lua.OsLibName).RawGetString(name))
	}
	if openLibs {
		s.openOptionalLibraries()
	} else {
		s.SetGlobal(lua.OsLibName, lua.LNil)
	}

	// As in Argo CD, these are opened last, so that require cannot load the libraries above.
	s.openLibrary(lua.LoadLibName, lua.OpenPackage)
	s.openLibrary(lua.BaseLibName, lua.OpenBase)
	s.openLibrary(lua.TabLibName, lua.OpenTable)
	s.PreloadModule(lua.OsLibName, func(l *lua.LState) int {
		l.Push(safeOSModule)
		return 1
	})
	// Remove the second loader, which reads files. The first returns preloaded modules.
	s.getGlobalTable(lua.LoadLibName).RawGetString("loaders").(*lua.LTable).RawSetInt(2, lua.LNil)
	for _, name := range []string{"dofile", "loadfile"} {
		s.SetGlobal(name, s.newBlockingStub(name))
	}
	for _, name := range []string{"print", "_printregs", "collectgarbage"} {
		s.SetGlobal(name, s.NewFunction(func(*lua.LState) int { return 0 }))
	}
	return s
}

// openOptionalLibraries opens the libraries that useOpenLibs enables.
func (s *sandbox) openOptionalLibraries() {
	s.openLibrary(lua.StringLibName, lua.OpenString)
	s.openLibrary(lua.MathLibName, lua.OpenMath)
	s.openLibrary(lua.CoroutineLibName, lua.OpenCoroutine)
	s.openLibrary(lua.DebugLibName, lua.OpenDebug)
	s.openLibrary(lua.ChannelLibName, lua.OpenChannel)
	s.disableFunctions(lua.OsLibName, "time", "date", "clock", "difftime")
	s.disableFunctions(lua.DebugLibName, "traceback")
	s.disableFunctions(lua.ChannelLibName)
	// The io library is never opened, because it exposes the standard streams of the process.
	io, metatable := s.NewTable(), s.NewTable()
	metatable.RawSetString("__index", s.newBlockingStub(lua.IoLibName))
	s.SetMetatable(io, metatable)
	s.SetGlobal(lua.IoLibName, io)
}

func (s *sandbox) openLibrary(name string, library lua.LGFunction) {
	s.Push(s.NewFunction(library))
	s.Push(lua.LString(name))
	s.Call(1, 0)
}

func (s *sandbox) getGlobalTable(name string) *lua.LTable {
	return s.GetGlobal(name).(*lua.LTable)
}

// disableFunctions replaces each function of library that is not in except with a stub that raises an error.
func (s *sandbox) disableFunctions(library string, except ...string) {
	table := s.getGlobalTable(library)
	table.ForEach(func(key, _ lua.LValue) {
		if name := key.String(); !slices.Contains(except, name) {
			table.RawSetString(name, s.newBlockingStub(library+"."+name))
		}
	})
}

func (s *sandbox) newBlockingStub(name string) *lua.LFunction {
	return s.NewFunction(func(l *lua.LState) int {
		s.blockedFunction = name
		l.RaiseError("%s is not available", name)
		return 0
	})
}
