"""Each way to reach memory or to be launched, and each way to fail."""
import re

from project import PASSING, Project, expect

# The buffers that a wrong edit must be found in.
CHECKED = {
    **dict.fromkeys("pooled managed pinned registered mapped captured updated nested per_thread".split(), ["param_0 f32"]),
    **dict.fromkeys("dynamic_shared cooperative".split(), ["param_0 f32"]),
    "linked": ["param_0[0][1] f32", "param_0[1] f32"],
    "variables": ["results f32"],
    "halves": ["param_1+16 bf16", "param_1+8 f16"],
    "printing": [],
    "appending": ["param_1 f32"],
}
HOPPER = {"clustered": ["param_0 f32"], "tensor_map": ["param_0+0 f16"]}
NAMED = {"textured": "texture", "calling": "function pointer", "allocating": "allocates memory", "unlaunched": "never launched"}


def wrong(text):
    return text.replace("0f40500000", "0f40600000")


def harmless(text):
    return text.replace("ret;", "nanosleep.u32 100; ret;")


def checked_kernels(project):
    return {**CHECKED, **(HOPPER if "cp.async.bulk" in project.ptx().read_text() else {})}


def features(**members):
    with Project("features.cu", **members) as project:
        kernels = checked_kernels(project)
        command = ["build/app", *kernels, *NAMED]
        plain = project.run(*command).stdout
        faults = []
        project.edit(dict.fromkeys([*kernels, *NAMED], harmless))
        results, done = project.verdicts("verify", "--", *command)
        expect(plain in done.stderr, "the program's output has changed:", plain, done.stderr)
        faults += [results[kernel] for kernel in kernels if any(each["result"] not in PASSING for each in results[kernel])]
        faults += [results[kernel] for kernel, cause in NAMED.items() if cause not in results[kernel][0].get("reason", "")]
        project.edit(dict.fromkeys(kernels, wrong))
        results, _ = project.verdicts("verify", "--", *command)
        for kernel, buffers in kernels.items():
            found = sorted(f"{each['buffer']} {each['type']}" for each in results[kernel][0].get("buffers", []))
            if results[kernel][0]["result"] != "differs" or found != buffers:
                faults.append(results[kernel][0])
        expect(not faults, *(f"\n{fault}" for fault in faults))
        project.cuninja("capture", "--kernel", "captured", "--launch", "3", "app", "--", "captured")
        project.cuninja("capture", "--kernel", "variables", "app", "--", "variables")
        project.cuninja("ptx", "reset", "features.cu")
        project.edit(dict.fromkeys(["captured", "variables"], harmless))
        results, _ = project.verdicts("replay")
        expect([each[0]["result"] for each in results.values()] == ["identical"] * 2, results)


def crowded():
    """Run it alone: the program holds nearly all of the GPU."""
    with Project("features.cu") as project:
        project.edit({"crowded": wrong})
        result = project.verdicts("verify", "app", "--", "crowded")[0]["crowded"][0]
        expect(result["result"] == "differs" and result["memory_bytes"] == 1 << 30, result)


def faults():
    def setting(name, value):
        return {"faulty": lambda text: re.sub(r"\d+(; /\* %s)" % name, r"%d\1" % value, text)}

    with Project("features.cu") as project:
        for name, value, outcome in ("distance", 1, "differs"), ("distance", 1 << 40, "crash"), ("seconds", 8, "hang"):
            project.cuninja("ptx", "reset", "features.cu")
            project.edit(setting(name, value))
            results = project.verdicts("verify", "--timeout", "2", "app", "--", "faulty")[0]["faulty"]
            expect(results[0]["result"] == outcome, results)
        project.cuninja("ptx", "reset", "features.cu")
        project.edit({"dynamic_shared": lambda text: re.sub(r"bar\.sync\s+0;", "", text)})
        results = project.verdicts("verify", "app", "--", "dynamic_shared")[0]["dynamic_shared"]
        expect(results[0]["result"] in ("race", "differs"), results)
        expect("there is no GPU" in project.cuninja("verify", "app", status=1, CUDA_VISIBLE_DEVICES="").stderr)


def torch():
    """The example's pin makes its division approximate."""
    with Project("gate.cu", example="torch-operator") as project:
        for allocator in "expandable_segments:False", "expandable_segments:True", "backend:cudaMallocAsync":
            result = project.verdicts("verify", "--rtol", "1e-6", "check", PYTORCH_CUDA_ALLOC_CONF=allocator)[0]["silu_gate"][0]
            expect(result["result"] == "within tolerance" and result["buffers"][0]["buffer"] == "param_2", allocator, result)
        project.cuninja("capture", "--kernel", "silu_gate", "check")
        project.cuninja("replay", "--rtol", "1e-6")
        expect("differs" in project.cuninja("replay", "--rtol", "1e-8", status=1).stdout)
