//! MIDI from a JACK server, if one runs.
//!
//! The library is loaded when it is needed, so that neither building nor running asks for it. midir cannot do that:
//! its JACK back end takes the place of the system's, and needs the library to build.

use std::ffi::{CStr, CString, c_char, c_int, c_ulong, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::midi::{CLIENT, Inbox};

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
struct Event {
    time: u32,
    size: usize,
    bytes: *const u8,
}

macro_rules! library {
    ($($name:ident: $signature:ty,)*) => {
        struct Library {
            $($name: $signature,)*
        }

        impl Library {
            fn load() -> Option<Self> {
                // SAFETY: the signatures are those of JACK's headers, and the library is never unloaded.
                unsafe {
                    let library = Box::leak(Box::new(libloading::Library::new(LIBRARY).ok()?));
                    Some(Self { $($name: *library.get(concat!("jack_", stringify!($name)).as_bytes()).ok()?,)* })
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
    set_process_callback: unsafe extern "C" fn(Handle, unsafe extern "C" fn(u32, *const Port) -> c_int, *const Port) -> c_int,
    on_shutdown: unsafe extern "C" fn(Handle, unsafe extern "C" fn(*const Port), *const Port),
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
    midi_event_get: unsafe extern "C" fn(*mut Event, Handle, u32) -> c_int,
}

static JACK: LazyLock<Option<Library>> = LazyLock::new(Library::load);

/// A client with one input, `cutwater:in`.
pub struct Jack {
    client: Handle,
    /// Boxed, since the callbacks hold its address.
    port: Box<Port>,
}

struct Port {
    jack: &'static Library,
    handle: Handle,
    inbox: Inbox,
    is_alive: AtomicBool,
}

impl Jack {
    /// Never starts a server.
    pub fn open(inbox: Inbox) -> Option<Self> {
        extern "C" fn hush(_: Text) {}
        let (jack, name) = (JACK.as_ref()?, CString::new(CLIENT).ok()?);
        // SAFETY: each handle is checked before it is used, and `port` outlives the client that calls back with it.
        unsafe {
            (jack.set_error_function)(hush);
            (jack.set_info_function)(hush);
            let client = (jack.client_open)(name.as_ptr(), NO_START_SERVER, null_mut());
            if client.is_null() {
                return None;
            }
            let handle = (jack.port_register)(client, c"in".as_ptr(), MIDI.as_ptr(), IS_INPUT, 0);
            let opened = Self { client, port: Box::new(Port { jack, handle, inbox, is_alive: true.into() }) };
            (jack.on_shutdown)(client, shut_down, &*opened.port);
            let is_running = !handle.is_null()
                && (jack.set_process_callback)(client, process, &*opened.port) == 0
                && (jack.activate)(client) == 0;
            is_running.then_some(opened)
        }
    }

    pub fn is_alive(&self) -> bool {
        self.port.is_alive.load(Ordering::Relaxed)
    }

    /// The ports that send MIDI.
    pub fn sources(&self) -> Vec<CString> {
        // SAFETY: the list is null or ends in a null, and is copied before it is freed.
        unsafe {
            let list = (self.port.jack.get_ports)(self.client, null(), MIDI.as_ptr(), IS_OUTPUT);
            if list.is_null() {
                return Vec::new();
            }
            let names = (0..).map(|index| *list.add(index)).take_while(|name| !name.is_null());
            let names = names.map(|name| CStr::from_ptr(name).to_owned()).collect();
            (self.port.jack.free)(list);
            names
        }
    }

    /// Connects every source: those of programs, and those of devices whose names are wanted.
    pub fn connect_new(&self, is_wanted: impl Fn(&str) -> bool) {
        let Port { jack, handle, .. } = *self.port;
        for name in self.sources() {
            // SAFETY: the client and its port are open, and a source that has just gone is null.
            let is_new = unsafe {
                let source = (jack.port_by_name)(self.client, name.as_ptr());
                !source.is_null()
                    && ((jack.port_flags)(source) & IS_PHYSICAL == 0 || is_wanted(&name.to_string_lossy()))
                    && (jack.port_connected_to)(handle, name.as_ptr()) == 0
                    && (jack.connect)(self.client, name.as_ptr(), (jack.port_name)(handle)) == 0
            };
            if is_new {
                tracing::info!("listening to MIDI from {}", name.to_string_lossy());
            }
        }
    }
}

impl Drop for Jack {
    fn drop(&mut self) {
        // SAFETY: the client is open, and no callback runs once this returns.
        unsafe { (self.port.jack.client_close)(self.client) };
    }
}

unsafe extern "C" fn process(frames: u32, port: *const Port) -> c_int {
    // SAFETY: JACK calls this with the port that it was given, and its events last until this returns.
    unsafe {
        let Port { jack, handle, inbox, .. } = &*port;
        let buffer = (jack.port_get_buffer)(*handle, frames);
        for index in 0..(jack.midi_get_event_count)(buffer) {
            let mut event = Event { time: 0, size: 0, bytes: null() };
            if (jack.midi_event_get)(&mut event, buffer, index) == 0 {
                inbox.put(std::slice::from_raw_parts(event.bytes, event.size));
            }
        }
    }
    0
}

unsafe extern "C" fn shut_down(port: *const Port) {
    // SAFETY: JACK calls this with the port that it was given.
    unsafe { &*port }.is_alive.store(false, Ordering::Relaxed);
}
