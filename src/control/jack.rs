//! MIDI from a JACK server, if one runs.
//!
//! The library is loaded when it is needed, so that neither building nor running asks for it. midir cannot do that:
//! its JACK back end takes the place of the system's, and needs the library to build.

use std::ffi::{CStr, CString, c_char, c_int, c_ulong, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::midi_clock::is_system;
use super::midi_queue::{CLIENT, MidiMessage, MidiSender};

const LIBRARY: &str = "libjack.so.0";
const MIDI: &CStr = c"8 bit raw midi";
const NO_START_SERVER: c_int = 1;
const IS_INPUT: c_ulong = 1;
const IS_OUTPUT: c_ulong = 2;
const IS_PHYSICAL: c_int = 4;

/// A client, a port or a port's buffer.
type Handle = *mut c_void;
type Text = *const c_char;

#[repr(C)]
struct MidiEvent {
    /// In frames, from the start of the cycle.
    time: u32,
    size: usize,
    bytes: *const u8,
}

macro_rules! library {
    ($($name:ident: $signature:ty,)*) => {
        struct JackLibrary {
            /// JACK 2's versions are 1.9.x. JACK 1 and PipeWire have libraries of the same name.
            is_jack2: bool,
            $($name: $signature,)*
        }

        impl JackLibrary {
            fn load() -> Option<Self> {
                // SAFETY: the signatures are those of JACK's headers, and the library is never unloaded.
                unsafe {
                    let library = Box::leak(Box::new(libloading::Library::new(LIBRARY).ok()?));
                    let version = library.get::<unsafe extern "C" fn() -> Text>(b"jack_get_version_string".as_slice());
                    Some(Self {
                        is_jack2: version.is_ok_and(|version| CStr::from_ptr(version()).to_bytes().starts_with(b"1.9")),
                        $($name: *library.get(concat!("jack_", stringify!($name)).as_bytes()).ok()?,)*
                    })
                }
            }
        }
    };
}

library! {
    set_error_function: unsafe extern "C" fn(extern "C" fn(Text)),
    set_info_function: unsafe extern "C" fn(extern "C" fn(Text)),
    client_open: unsafe extern "C" fn(Text, c_int, *mut c_int, ...) -> Handle,
    client_close: unsafe extern "C" fn(Handle) -> c_int,
    port_register: unsafe extern "C" fn(Handle, Text, Text, c_ulong, c_ulong) -> Handle,
    port_unregister: unsafe extern "C" fn(Handle, Handle) -> c_int,
    get_sample_rate: unsafe extern "C" fn(Handle) -> u32,
    set_process_callback: unsafe extern "C" fn(Handle, unsafe extern "C" fn(u32, *const Ports) -> c_int, *const Ports) -> c_int,
    on_shutdown: unsafe extern "C" fn(Handle, unsafe extern "C" fn(*const Ports), *const Ports),
    activate: unsafe extern "C" fn(Handle) -> c_int,
    get_ports: unsafe extern "C" fn(Handle, Text, Text, c_ulong) -> *mut Text,
    free: unsafe extern "C" fn(*mut Text),
    port_by_name: unsafe extern "C" fn(Handle, Text) -> Handle,
    port_flags: unsafe extern "C" fn(Handle) -> c_int,
    port_name: unsafe extern "C" fn(Handle) -> Text,
    port_connected_to: unsafe extern "C" fn(Handle, Text) -> c_int,
    connect: unsafe extern "C" fn(Handle, Text, Text) -> c_int,
    port_get_buffer: unsafe extern "C" fn(Handle, u32) -> Handle,
    midi_get_event_count: unsafe extern "C" fn(Handle) -> u32,
    midi_event_get: unsafe extern "C" fn(*mut MidiEvent, Handle, u32) -> c_int,
}

static JACK: LazyLock<Option<JackLibrary>> = LazyLock::new(JackLibrary::load);

/// A client whose port `cutwater:in` takes every source.
///
/// JACK merges all that comes to a port, and two clocks would then tick as one of twice the tempo. So each source is
/// also connected to a port of its own, and its clock is read there.
pub struct Jack {
    client: Handle,
    sender: SyncSender<MidiMessage>,
    /// Boxed, since the callbacks hold its address.
    ports: Box<Ports>,
}

struct Ports {
    jack: &'static JackLibrary,
    /// Frames a second.
    rate: u32,
    common: Port,
    /// By their sources. JACK's thread takes this lock, so it is never held during a request to the server.
    clocks: Mutex<Vec<(CString, Port)>>,
    is_alive: AtomicBool,
}

struct Port {
    handle: Handle,
    queue: MidiSender,
}

impl Jack {
    /// Never starts a server.
    pub fn open(sender: SyncSender<MidiMessage>) -> Option<Self> {
        extern "C" fn hush(_: Text) {}
        let (jack, name) = (JACK.as_ref()?, CString::new(CLIENT).ok()?);
        // In JACK 1.9.21 even an attempt that fails locks a database that all its programs share. If Cutwater ended
        // just then, they would hang until the machine restarted.
        if jack.is_jack2 && !jack2_may_answer() {
            return None;
        }
        // SAFETY: each handle is checked before it is used, and `ports` outlives the client that calls back with it.
        unsafe {
            (jack.set_error_function)(hush);
            (jack.set_info_function)(hush);
            let client = (jack.client_open)(name.as_ptr(), NO_START_SERVER, null_mut());
            if client.is_null() {
                return None;
            }
            let handle = (jack.port_register)(client, c"in".as_ptr(), MIDI.as_ptr(), IS_INPUT, 0);
            let ports = Box::new(Ports {
                jack,
                rate: (jack.get_sample_rate)(client).max(1),
                common: Port { handle, queue: MidiSender::new(sender.clone()) },
                clocks: Mutex::default(),
                is_alive: true.into(),
            });
            let opened = Self { client, sender, ports };
            (jack.on_shutdown)(client, shut_down, &*opened.ports);
            let is_running = !handle.is_null()
                && (jack.set_process_callback)(client, process, &*opened.ports) == 0
                && (jack.activate)(client) == 0;
            is_running.then_some(opened)
        }
    }

    pub fn is_alive(&self) -> bool {
        self.ports.is_alive.load(Ordering::Relaxed)
    }

    /// The ports that send MIDI.
    pub fn sources(&self) -> Vec<CString> {
        // SAFETY: the list is null or ends in a null, and is copied before it is freed.
        unsafe {
            let list = (self.ports.jack.get_ports)(self.client, null(), MIDI.as_ptr(), IS_OUTPUT);
            if list.is_null() {
                return Vec::new();
            }
            let names = (0..).map(|index| *list.add(index)).take_while(|name| !name.is_null());
            let names = names.map(|name| CStr::from_ptr(name).to_owned()).collect();
            (self.ports.jack.free)(list);
            names
        }
    }

    /// Connects every source: those of programs, and those of devices whose names are wanted.
    pub fn connect_new(&self, is_wanted: impl Fn(&str) -> bool) {
        let common = self.ports.common.handle;
        for source in self.sources() {
            let name = source.to_string_lossy();
            if (!self.is_device(&source) || is_wanted(&name))
                && !self.is_connected(&source, common)
                && self.connect(&source, common)
            {
                tracing::info!("listening to MIDI from {name}");
            }
        }
    }

    /// Keeps a port for the clock of each source of `cutwater:in`, whoever has connected it.
    pub fn separate_clocks(&self) {
        let Ports { jack, common, clocks, .. } = &*self.ports;
        let mut sources = self.sources();
        sources.retain(|source| self.is_connected(source, common.handle));
        let gone: Vec<_> = clocks.lock().extract_if(.., |(source, _)| !sources.contains(source)).collect();
        for (_, port) in gone {
            // SAFETY: the port is this client's, and `process` no longer finds it.
            unsafe { (jack.port_unregister)(self.client, port.handle) };
        }
        for source in sources {
            let known = clocks.lock().iter().find(|(name, _)| *name == source).map(|(_, port)| port.handle);
            if let Some(port) = known.or_else(|| self.add_clock(&source))
                && !self.is_connected(&source, port)
            {
                self.connect(&source, port);
            }
        }
    }

    fn add_clock(&self, source: &CStr) -> Option<Handle> {
        let queue = MidiSender::new(self.sender.clone());
        let name = CString::new(format!("clock-{}", queue.input)).ok()?;
        // SAFETY: the client is open.
        let handle = unsafe {
            (self.ports.jack.port_register)(self.client, name.as_ptr(), MIDI.as_ptr(), IS_INPUT, 0)
        };
        (!handle.is_null()).then(|| {
            self.ports.clocks.lock().push((source.to_owned(), Port { handle, queue }));
            handle
        })
    }

    fn is_device(&self, source: &CStr) -> bool {
        // SAFETY: the client is open, and a source that has just gone is null.
        unsafe {
            let port = (self.ports.jack.port_by_name)(self.client, source.as_ptr());
            !port.is_null() && (self.ports.jack.port_flags)(port) & IS_PHYSICAL != 0
        }
    }

    fn is_connected(&self, source: &CStr, port: Handle) -> bool {
        // SAFETY: the port is one of this client's.
        unsafe { (self.ports.jack.port_connected_to)(port, source.as_ptr()) != 0 }
    }

    /// Says whether it did.
    fn connect(&self, source: &CStr, port: Handle) -> bool {
        let jack = self.ports.jack;
        // SAFETY: the client is open, and the port is one of its own.
        unsafe { (jack.connect)(self.client, source.as_ptr(), (jack.port_name)(port)) == 0 }
    }
}

impl Drop for Jack {
    fn drop(&mut self) {
        // SAFETY: the client is open, and no callback runs once this returns.
        unsafe { (self.ports.jack.client_close)(self.client) };
    }
}

/// Tries the socket, since a server that crashed leaves the file behind.
#[cfg(target_os = "linux")]
fn jack2_may_answer() -> bool {
    let server = std::env::var("JACK_DEFAULT_SERVER").unwrap_or("default".into());
    let prefix = format!("jack_{}_", server.replace(['/', '\\'], "_"));
    let files = std::fs::read_dir("/dev/shm").into_iter().flatten().flatten();
    files
        .filter(|file| file.file_name().to_string_lossy().starts_with(&prefix))
        .any(|file| std::os::unix::net::UnixStream::connect(file.path()).is_ok())
}

#[cfg(not(target_os = "linux"))]
fn jack2_may_answer() -> bool {
    true
}

unsafe extern "C" fn process(frames: u32, ports: *const Ports) -> c_int {
    // SAFETY: JACK calls this with the ports that it was given.
    let Ports { jack, rate, common, clocks, .. } = unsafe { &*ports };
    let start = Instant::now();
    // SAFETY: the port is registered, and its events last until this cycle ends.
    let read = |port: &Port, is_wanted: fn(&[u8]) -> bool| unsafe {
        let buffer = (jack.port_get_buffer)(port.handle, frames);
        for index in 0..(jack.midi_get_event_count)(buffer) {
            let mut event = MidiEvent { time: 0, size: 0, bytes: null() };
            if (jack.midi_event_get)(&mut event, buffer, index) == 0
                && let message = std::slice::from_raw_parts(event.bytes, event.size)
                && is_wanted(message)
            {
                // A cycle can be as long as a clock's tick, so the tempo needs the time within it.
                port.queue.put(message, start + Duration::from_secs(event.time.into()) / *rate);
            }
        }
    };
    read(common, |message| !is_system(message));
    clocks.lock().iter().for_each(|(_, port)| read(port, is_system));
    0
}

unsafe extern "C" fn shut_down(ports: *const Ports) {
    // SAFETY: JACK calls this with the ports that it was given.
    unsafe { &*ports }.is_alive.store(false, Ordering::Relaxed);
}
