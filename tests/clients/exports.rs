//! Opens cuFFT by its versioned name, as Rust's loaders do, finds all 58 exports, and uses a few.
use std::ffi::{c_void, CString};
use std::mem::transmute;
use std::os::raw::{c_char, c_int};

extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}
const RTLD_LAZY: c_int = 1;
const CUFFT_D2Z: c_int = 0x6a;
const CUFFT_PLAN_NULL: c_int = -1;

const EXPORTS: &str = "
    Create Destroy SetStream GetVersion GetProperty Plan1d Plan2d Plan3d PlanMany
    MakePlan1d MakePlan2d MakePlan3d MakePlanMany MakePlanMany64 XtMakePlanMany
    Estimate1d Estimate2d Estimate3d EstimateMany
    GetSize GetSize1d GetSize2d GetSize3d GetSizeMany GetSizeMany64 XtGetSizeMany
    SetAutoAllocation SetWorkArea XtSetWorkArea XtSetWorkAreaPolicy
    ExecC2C ExecR2C ExecC2R ExecZ2Z ExecD2Z ExecZ2D XtExec
    XtSetGPUs XtMalloc XtFree XtMemcpy XtQueryPlan XtExecDescriptor
    XtExecDescriptorC2C XtExecDescriptorR2C XtExecDescriptorC2R
    XtExecDescriptorZ2Z XtExecDescriptorD2Z XtExecDescriptorZ2D
    XtSetCallback XtClearCallback XtSetCallbackSharedSize XtSetJITCallback
    SetPlanPropertyInt64 GetPlanPropertyInt64 ResetPlanProperty Debug XtMakePlanGuru64";

/// Aligned as `cufftDoubleComplex` is.
#[derive(Debug)]
#[repr(C, align(16))]
struct Spectrum([[f64; 2]; 3]);

struct Library(*mut c_void);

impl Library {
    fn open(name: &str) -> Option<Library> {
        let name = CString::new(name).unwrap();
        let handle = unsafe { dlopen(name.as_ptr(), RTLD_LAZY) };
        (!handle.is_null()).then_some(Library(handle))
    }

    fn find(&self, name: &str) -> *mut c_void {
        let symbol = CString::new(format!("cufft{name}")).unwrap();
        let address = unsafe { dlsym(self.0, symbol.as_ptr()) };
        assert!(!address.is_null(), "cufft{name} is missing");
        address
    }
}

fn main() {
    let library = ["libcufft.so.13", "libcufft.so.12"]
        .into_iter()
        .find_map(Library::open)
        .expect("no cuFFT");
    let found: std::collections::HashSet<_> =
        EXPORTS.split_whitespace().map(|name| library.find(name)).collect();
    assert_eq!(found.len(), 58);

    type Plan1d = extern "C" fn(*mut c_int, c_int, c_int, c_int) -> c_int;
    type ExecD2Z = extern "C" fn(c_int, *const f64, *mut [f64; 2]) -> c_int;
    type Destroy = extern "C" fn(c_int) -> c_int;
    let plan_1d: Plan1d = unsafe { transmute(library.find("Plan1d")) };
    let exec_d2z: ExecD2Z = unsafe { transmute(library.find("ExecD2Z")) };
    let destroy: Destroy = unsafe { transmute(library.find("Destroy")) };

    let mut plan = CUFFT_PLAN_NULL;
    let mut spectrum = Spectrum([[f64::NAN; 2]; 3]);
    assert_eq!(destroy(plan), 0);
    assert_eq!(plan_1d(&mut plan, 4, CUFFT_D2Z, 1), 0);
    assert_eq!(exec_d2z(plan, [1.0, 2.0, 3.0, 4.0].as_ptr(), spectrum.0.as_mut_ptr()), 0);
    for (found, wanted) in spectrum.0.iter().zip([[10.0, 0.0], [-2.0, 2.0], [-2.0, 0.0]]) {
        assert!((found[0] - wanted[0]).hypot(found[1] - wanted[1]) < 1e-14, "{spectrum:?}");
    }
    assert_eq!(destroy(plan), 0);
    assert_eq!(destroy(plan), 1);
    println!("passed");
}
