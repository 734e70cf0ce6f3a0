// pipeline_statistics ENTRY FILE: compiles a kernel's SPIR-V on the first Vulkan device as wgpu does, and prints the
// driver's statistics, such as registers and spills, as NAME=VALUE lines. `cargo xtask shader-stats` needs this
// program because wgpu has no call for those statistics.

#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

// Every kernel has its parameters at binding 0, and storage at some of the others.
enum { BINDINGS = 16, MOST_STATISTICS = 64, MOST_WORDS = 1 << 22 };

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "error: cannot %s\n", what);
        exit(1);
    }
}

static VkDevice open_device(void) {
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance;
    require(vkCreateInstance(&instance_info, NULL, &instance) == VK_SUCCESS, "load the driver");
    uint32_t count = 1;
    VkPhysicalDevice gpu;
    require(vkEnumeratePhysicalDevices(instance, &count, &gpu) >= 0 && count == 1, "find a device");

    VkPhysicalDeviceRobustness2FeaturesEXT robustness = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
        .robustBufferAccess2 = VK_TRUE,
    };
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        .pNext = &robustness,
        .pipelineExecutableInfo = VK_TRUE,
    };
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo device_info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &statistics,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = 2,
        .ppEnabledExtensionNames = (const char *[]){"VK_KHR_pipeline_executable_properties", "VK_EXT_robustness2"},
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.robustBufferAccess = VK_TRUE},
    };
    VkDevice device;
    require(vkCreateDevice(gpu, &device_info, NULL, &device) == VK_SUCCESS, "open the device");
    return device;
}

static VkPipelineLayout make_layout(VkDevice device) {
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    for (uint32_t index = 0; index < BINDINGS; index++) {
        bindings[index] = (VkDescriptorSetLayoutBinding){
            .binding = index,
            .descriptorType = index == 0 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .descriptorCount = 1,
            .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
        };
    }
    VkDescriptorSetLayoutCreateInfo set_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = BINDINGS,
        .pBindings = bindings,
    };
    VkDescriptorSetLayout set;
    require(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set) == VK_SUCCESS, "lay out the bindings");
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set};
    VkPipelineLayout layout;
    require(vkCreatePipelineLayout(device, &info, NULL, &layout) == VK_SUCCESS, "lay out the pipeline");
    return layout;
}

static VkPipeline compile(VkDevice device, const char *entry, const char *path) {
    static uint32_t words[MOST_WORDS];
    FILE *file = fopen(path, "rb");
    require(file != NULL, "open the SPIR-V");
    VkShaderModuleCreateInfo module_info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = fread(words, 1, sizeof words, file),
        .pCode = words,
    };
    require(feof(file), "read all of the SPIR-V");
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.pName = entry,
        .layout = make_layout(device),
    };
    require(vkCreateShaderModule(device, &module_info, NULL, &info.stage.module) == VK_SUCCESS, "load the SPIR-V");
    VkPipeline pipeline;
    require(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline) == VK_SUCCESS, "compile");
    return pipeline;
}

#define LOAD(device, name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))

int main(int argument_count, char **arguments) {
    require(argument_count == 3, "run without ENTRY FILE");
    VkDevice device = open_device();
    VkPipeline pipeline = compile(device, arguments[1], arguments[2]);

    VkPipelineInfoKHR whole = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
    VkPipelineExecutablePropertiesKHR properties = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
    LOAD(device, vkGetPipelineExecutablePropertiesKHR)(device, &whole, &(uint32_t){1}, &properties);
    printf("Lanes=%u\n", properties.subgroupSize);

    VkPipelineExecutableStatisticKHR statistics[MOST_STATISTICS];
    uint32_t count = MOST_STATISTICS;
    for (uint32_t index = 0; index < count; index++) {
        statistics[index] = (VkPipelineExecutableStatisticKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    }
    VkPipelineExecutableInfoKHR first = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline};
    LOAD(device, vkGetPipelineExecutableStatisticsKHR)(device, &first, &count, statistics);
    for (uint32_t index = 0; index < count; index++) {
        printf("%s=%llu\n", statistics[index].name, (unsigned long long)statistics[index].value.u64);
    }
    return 0;
}
