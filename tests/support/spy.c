/* Stands before the Vulkan loader, whose path is LOADER.
 *
 *   SPY_LOG=FILE           gets a line for each watched call
 *   SPY_FAIL="NAME CODE"   makes that call return the code and do nothing
 *   SPY_HARDWARE=1         passes the device off as a GPU
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <vulkan/vulkan.h>

static void note(const char *text) {
    FILE *log = getenv("SPY_LOG") ? fopen(getenv("SPY_LOG"), "a") : NULL;
    if (log) {
        fprintf(log, "%s\n", text);
        fclose(log);
    }
}

static int failure_of(const char *name) {
    const char *asked = getenv("SPY_FAIL");
    size_t length = strlen(name);
    return asked && !strncmp(asked, name, length) && asked[length] == ' ' ? atoi(asked + length) : 0;
}

/* Each of these takes only integers and pointers, and no more than this many. */
typedef intptr_t Word;
#define PARAMETERS Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j
#define WATCHED(X) \
    X(vkAcquireNextImageKHR) X(vkAllocateCommandBuffers) X(vkAllocateDescriptorSets) X(vkAllocateMemory) \
    X(vkCmdBeginRenderPass) X(vkCmdClearAttachments) X(vkCmdCopyBuffer) X(vkCmdPipelineBarrier) X(vkCreateBuffer) \
    X(vkCreateBufferView) X(vkCreateCommandPool) X(vkCreateComputePipelines) X(vkCreateDescriptorPool) \
    X(vkCreateDevice) X(vkCreateFence) X(vkCreateFramebuffer) X(vkCreateGraphicsPipelines) X(vkCreateImage) \
    X(vkCreateImageView) X(vkCreateQueryPool) X(vkCreateRenderPass) X(vkCreateSampler) X(vkCreateSemaphore) \
    X(vkCreateShaderModule) X(vkCreateSwapchainKHR) X(vkDeviceWaitIdle) X(vkGetPipelineCacheData) \
    X(vkQueueSubmit) X(vkQueueWaitIdle) X(vkUpdateDescriptorSets) X(vkWaitForFences)

static int is_compiler_thread(void) {
    char name[16] = "";
    int number;
    prctl(PR_GET_NAME, name);
    return sscanf(name, "glslate-%d", &number) == 1;
}

/* NULL for a call that is not worth a line. */
static const char *describe(const char *name, Word second, Word third, Word fifth) {
    const uint32_t all_stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT;
    if (strstr(name, "Pipelines") && is_compiler_thread()) return "a pipeline built ahead";
    if (!strcmp(name, "vkWaitForFences")) return fifth ? "a wait" : NULL;
    if (!strcmp(name, "vkCmdPipelineBarrier") && (second | third) & all_stages) return "a broad barrier";
    if (!strcmp(name, "vkCmdBeginRenderPass") && !((VkRenderPassBeginInfo *)second)->clearValueCount) return "an empty pass";
    return name;
}

#define DEFINE(name) \
    static Word (*real_##name)(PARAMETERS); \
    static Word watched_##name(PARAMETERS) { \
        const char *text = describe(#name, b, c, e); \
        if (text) note(text); \
        return failure_of(#name) ? failure_of(#name) : real_##name(a, b, c, d, e, f, g, h, i, j); \
    }
WATCHED(DEFINE)

static PFN_vkGetDeviceProcAddr real_device_address;
static PFN_vkGetPhysicalDeviceProperties real_properties;

static PFN_vkVoidFunction wrapped(const char *name, PFN_vkVoidFunction real);

static PFN_vkVoidFunction device_address(VkDevice device, const char *name) {
    return wrapped(name, real_device_address(device, name));
}

static void properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *out) {
    real_properties(device, out);
    if (getenv("SPY_HARDWARE")) out->deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
}

static PFN_vkVoidFunction wrapped(const char *name, PFN_vkVoidFunction real) {
#define WRAP(text, kept, own) \
    if (real && !strcmp(name, text)) { \
        kept = (void *)real; \
        return (PFN_vkVoidFunction)own; \
    }
#define WRAP_WATCHED(name) WRAP(#name, real_##name, watched_##name)
    WATCHED(WRAP_WATCHED)
    WRAP("vkGetDeviceProcAddr", real_device_address, device_address)
    WRAP("vkGetPhysicalDeviceProperties", real_properties, properties)
    return real;
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    /* The loader's calls of its own functions must stay within it. */
    void *loader = dlopen(LOADER, RTLD_NOW | RTLD_DEEPBIND);
    return wrapped(name, ((PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr"))(instance, name));
}
