fn main() {
    // The rule sets are embedded in the library, and cargo cannot see that by itself.
    println!("cargo::rerun-if-changed=rules");
}
